import re

from playwright.sync_api import expect

from tests.harness.site import ids

QUERY = "Find documents like this"


def expect_hits(page, server, collection="desk", **request):
    """The page comes to show the API's hits, in order."""
    found = server.http.post(f"/v1/collections/{collection}/similar", json=request).json()
    assert found["hits"]
    expect(page.locator(".card .id")).to_have_text(ids(found))
    return found


def add_filter(page, field, test, value=None):
    page.get_by_role("button", name="Add a filter").click()
    page.get_by_label("Field").select_option(label=field)
    page.get_by_label("Test").select_option(label=test)
    if value:
        page.get_by_label("Value").fill(value)
    page.get_by_role("button", name="Apply").click()


def test_typing_shows_hits_with_answers_marks_and_the_cluster_by_keyboard_alone(visit, server):
    page, text = visit("#/desk/search"), server.site.stored()["T-1"]["text"]
    expect(page.get_by_label(QUERY)).to_be_focused()
    page.keyboard.type(text)
    found = expect_hits(page, server, text=text, collapse=True)
    first = page.locator(".card").first
    expect(first.locator(".answer .text")).to_have_text("Answer 1")
    expect(first.locator(".snippet mark").last).to_contain_text("ref1x")
    expect(page.locator(".about .cluster-name")).to_have_text(found["cluster"]["label"])

    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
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


def test_filters_narrow_the_hits_and_survive_reload_and_back(visit, server):
    text = "vpn tunnel printer toner paper"
    page = visit(f"#/desk/search?q={text}")
    add_filter(page, "Answer", "is present")
    add_filter(page, "Date", "until", "2026-01-28")
    add_filter(page, "number", "is not", "1")
    add_filter(page, "number", "is not", "5")
    wider = {"answer": {"exists": True}, "date": {"lte": "2026-01-28"}, "number": {"not": 1}}
    page.reload()
    expect_hits(page, server, text=text, collapse=True, filter=wider | {"number": {"not": [1, 5]}})
    page.go_back()
    expect_hits(page, server, text=text, collapse=True, filter=wider)
    page.get_by_role("button", name="Remove: Answer is present").click()
    expect(page.locator(".chip")).to_have_text(["Date until 2026-01-28", "number is not 1"])


def test_a_hits_metadata_becomes_a_filter_and_more_hits_can_be_shown(visit, server):
    text = server.site.stored()["T-0"]["text"]
    page = visit(f"#/desk/search?q={text}")
    page.get_by_role("button", name="queue network").first.click()
    page.get_by_role("button", name="Show more").click()
    expect_hits(page, server, text=text, k=20, collapse=True, filter={"queue": "network"})


def test_a_filter_that_the_api_refuses_is_explained_and_can_be_removed(visit):
    page = visit('#/desk/search?q=ref1x&filter={"colour":"red"}')
    expect(page.get_by_role("alert")).to_contain_text("No document has held the filter key 'colour'")
    page.locator(".chip").click()
    expect(page.locator(".card .id").first).to_have_text("T-1")


def test_a_long_text_survives_reload_and_back_without_filling_the_address(visit):
    page, text = visit("#/desk/search"), "printer toner jam " * 500
    page.get_by_label(QUERY).fill(text)
    expect(page).to_have_url(re.compile(r"search\?held=1$"))
    page.reload()
    expect(page.get_by_label(QUERY)).to_have_value(text)
    page.get_by_role("link", name="Map", exact=True).click()
    marked = page.get_by_label("Mark documents like this")
    expect(marked).to_have_value(text)
    marked.fill("invoice refund " * 500)
    marked.blur()
    page.go_back()
    expect(page.get_by_label(QUERY)).to_have_value(text)
    page.get_by_role("link", name="Map", exact=True).click()
    expect(marked).to_have_value(text)


def test_a_slow_answer_never_replaces_a_later_one(visit):
    page, held = visit("#/desk/search"), []
    page.route("**/similar", lambda route: held.append(route), times=1)
    with page.expect_request("**/similar") as first:
        page.get_by_label(QUERY).fill("ref1x")
    with page.expect_event("requestfailed") as abandoned:
        page.get_by_label(QUERY).fill("ref2x")
    assert abandoned.value == first.value
    expect(page.locator(".card .id").first).to_have_text("T-2")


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
    expect(page.locator("article .text")).to_have_text([odd["text"], markup, "<i>v", "9007199254740993"])
    for view in ("clusters", "clusters?id=1", "map", "topics?since=2026-03-01", "search?q=kettle"):
        page.goto(f"{server.url}/#/{name}/{view}")
        page.reload()
        expect(page.locator("main")).to_contain_text("kettle" if "topics" in view else markup)
        expect(page.locator("main img, main i")).to_have_count(0)
    refusal = page.evaluate("() => { try { document.body.innerHTML = '<i>' } catch (error) { return error.name } }")
    assert refusal == "TypeError"
