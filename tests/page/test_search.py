from playwright.sync_api import expect

from tests.page.steps import QUERY, expect_hits


def test_typing_shows_hits_with_answers_marks_and_the_cluster_by_keyboard_alone(visit, server):
    page, text = visit("#/desk/search"), server.site.stored()["T-1"]["text"]
    expect(page.get_by_label(QUERY)).to_be_focused()
    page.keyboard.type(text)
    found = expect_hits(page, server, text=text, collapse=True)
    first = page.locator(".card").first
    expect(first.locator(".answer .text")).to_have_text("Answer 1")
    expect(first.locator(".snippet mark").last).to_contain_text("ref1x")
    expect(page.locator(".about .cluster-name")).to_have_text(found["cluster"]["label"])

    for _ in range(10):
        page.keyboard.press("Tab")
        if first.locator("h3 a:focus").count():
            break
    page.keyboard.press("Enter")
    expect(page.locator("article > .text")).to_have_text(text)
    following = expect_hits(page, server, id="T-1")["hits"][0]
    page.locator(".card h3 a").first.click()
    expect(page.locator("article .id")).to_have_text(following["id"])
    page.go_back()
    page.go_back()
    expect(page.get_by_label(QUERY)).to_have_value(text)


def test_low_confidence_says_nothing_similar_and_keeps_the_hits_aside(visit, server):
    text = "my grandmother bakes apple strudel with cinnamon and walnuts on paper every autumn"
    page = visit("#/desk/search")
    page.get_by_label(QUERY).fill(text)
    assert 0 < expect_hits(page, server, text=text, collapse=True)["confidence"] < 0.5
    expect(page.get_by_role("heading", name="Nothing similar")).to_be_visible()
    expect(page.locator(".card").first).to_be_hidden()
    expect(page.locator(".about")).to_be_hidden()
    page.get_by_text("anyway").click()
    expect(page.locator(".card").first).to_be_visible()


def test_a_slow_search_shows_that_it_is_running_and_never_replaces_a_later_one(visit):
    page, held = visit("#/desk/search?q=ref0x"), []
    expect(page.locator(".card .id").first).to_have_text("T-0")
    expect(page.get_by_text("Searching…")).to_be_hidden()
    page.route(
        "**/similar", lambda route: held.append(route) if "ref1x" in route.request.post_data else route.fallback()
    )
    page.get_by_label(QUERY).fill("ref1x")
    expect(page.get_by_text("Searching…")).to_be_visible()
    expect(page.locator(".hits > div")).to_have_css("opacity", "0.4")
    with page.expect_event("requestfailed") as abandoned:
        page.get_by_label(QUERY).fill("ref2x")
    assert "ref1x" in abandoned.value.post_data
    expect(page.locator(".card .id").first).to_have_text("T-2")
    expect(page.get_by_text("Searching…")).to_be_hidden()


def test_corrected_and_unknown_words_are_shown_with_or_without_hits(visit):
    page = visit("#/desk/search?q=printer toner paper cartrige zeppelin")
    expect(page.locator(".words > span")).to_have_text(["Corrected: cartrige → cartridge", "In no document: zeppelin"])
    page.get_by_label(QUERY).fill("zeppelin")
    expect(page.locator(".blank .words")).to_have_text("In no document: zeppelin")


def test_the_part_of_a_mail_that_was_searched_for_is_marked_in_the_box(visit, server):
    question = "the printer toner cartridge leaves a smudge on the paper."
    mail = (
        "Hello 😀😀 𝒜 team,\n\n"
        + "I hope that you all had a fine weekend by the sea.\n" * 12
        + f"\n{question}\n\nKind regards,\nAnn"
    )
    page = visit("#/desk/search")
    page.get_by_label(QUERY).fill(mail)
    spans = expect_hits(page, server, text=mail, collapse=True, explain=True)["explain"]["matched"]
    page.reload()
    marks = page.locator(".query-marks mark")
    expect(marks).to_have_text([mail[start:end] for start, end in spans])
    expect(marks.filter(has_text="printer toner")).to_be_in_viewport()
    heights = page.locator(".query-marks, .query").evaluate_all("nodes => nodes.map((node) => node.scrollHeight)")
    assert heights[0] == heights[1]

    page.get_by_label(QUERY).fill("ref1x")
    expect(page.locator(".card .id").first).to_have_text("T-1")
    expect(marks).to_have_count(0)


def test_an_untitled_document_is_headed_by_its_text_and_an_html_answer_reads_as_text(visit, server, name):
    answer = '<p>Open&nbsp;<b>Settings</b> &amp; see <a href="https://help.test/a?b=1&amp;c=2">the guide</a></p>'
    server.site.add([{"id": "K-7", "text": "The kettle leaks", "answer": answer}, {"text": "the oven"}], name)
    page = visit(f"#/{name}/search?q=kettle leaks", permissions=["clipboard-read", "clipboard-write"])
    plain = "Open Settings & see the guide (https://help.test/a?b=1&c=2)"
    expect(page.locator(".card h3").first).to_have_text("The kettle leaks")
    expect(page.locator(".card .answer .text")).to_have_text(plain)
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == plain
    page.locator(".card h3 a").first.click()
    expect(page.locator("article h1")).to_have_text("The kettle leaks")


def test_html_becomes_its_plain_text_and_talk_about_html_stays(visit):
    converted = {
        "<div>One<br>two</div><div>three</div>": "One\ntwo\nthree",
        "<p>One\n  line</p>\n<p>Two</p>": "One line\n\nTwo",
        "<ol><li>a</li><li><p>b</p></li></ol><ul><li>c</li></ul>": "1. a\n2. b\n\n• c",
        "<style>p {color: red}</style><!-- x --><p><Enter>, <a@b.test></p>": "<Enter>, <a@b.test>",
        "<pre>if a:\n    b()</pre>": "if a:\n    b()",
        "One<div>two</div>": "One\ntwo",
        "Say&nbsp;&quot;hi&quot;": 'Say "hi"',
        "Two <b>bold</b>\nlines": "Two bold\nlines",
        "<i>&Scaron;&eacute;&#1078;&#x1F600;&lt;b&gt; &unknown; &#9999999;</i>": "Šéж😀<b> &unknown; &#9999999;",
        '<a href="https://a.test">https://a.test</a>': "https://a.test",
        "<table><tr><td>a</td><td>b</td></tr></table>": "a\tb",
    }
    kept = [
        "Wrap it in a <div> element",
        "Use the <br> tag",
        "List<String> if a < b && c > d",
        "<b>x</b> <script> y",
        'Add <div id="chat"></div> and <script src="chat.js"></script>',
    ]
    convert = "async (texts) => texts.map((await import('./page/markup.js')).readable)"
    assert visit(key=None).evaluate(convert, [*converted, *kept]) == [*converted.values(), *kept]


def test_marks_fall_on_the_words_after_letters_outside_the_basic_plane(visit, server, name):
    server.site.add([{"title": "😀 Kettle broken", "text": "😀😀 𝒜 the kettle leaks"}, {"text": "the oven"}], name)
    page = visit(f"#/{name}/search?q=kettle")
    expect(page.locator("mark")).to_have_text(["Kettle", "kettle"])
    expect(page.get_by_text("searched by words alone")).to_be_visible()


def test_documents_are_shown_as_text_in_every_view(visit, server, desk, name):
    markup = "<img src=x onerror=alert(1)><i>kettle</i> &amp;"
    odd = {"id": f"a/../b?#%20 {markup}", "title": markup, "text": f"vpn {markup}", "answer": markup}
    server.site.add([odd | {"date": "2026-12-01", "metadata": {"<i>k": "<i>v", "order": 9007199254740993}}], name)
    server.http.patch(f"{desk}/clusters/1", json={"label": markup}).raise_for_status()
    page = visit(f"#/{name}/search?q=kettle")
    page.locator(".card h3 a").first.dispatch_event("click")
    expect(page.locator("article h1")).to_have_text(markup)
    expect(page.locator("article .answer .text")).to_have_text("[image]kettle &")
    page.get_by_role("button", name="Show the HTML").click()
    expect(page.locator("article .text")).to_have_text([odd["text"], markup, "<i>v", "9007199254740993"])
    for view in ("clusters", "clusters?id=1", "map", "topics?since=2026-03-01", "search?q=kettle"):
        page.goto(f"{server.url}/#/{name}/{view}")
        page.reload()
        expect(page.locator("main")).to_contain_text("kettle" if "topics" in view else markup)
        expect(page.locator("main img, main i")).to_have_count(0)
    refusal = page.evaluate("() => { try { document.body.innerHTML = '<i>' } catch (error) { return error.name } }")
    assert refusal == "TypeError"
