from playwright.sync_api import expect

from tests.page.steps import add_filter, expect_hits, open_filter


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


def test_values_are_suggested_with_their_counts_and_need_not_be_typed_exactly(visit):
    page = visit("#/desk/search")
    suggestions = page.get_by_role("group", name="Suggestions")
    open_filter(page, "queue", "is")
    expect(suggestions.get_by_role("button")).to_have_text(["accounts 15", "billing 15", "network 15", "printing 15"])
    page.get_by_label("Value").fill("xyz")
    expect(suggestions).to_have_text("No document has a value like this.")
    page.get_by_label("Value").fill("PRI")
    expect(suggestions.get_by_role("button")).to_have_text(["printing 15"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    add_filter(page, "queue", "is", "Billing ")
    expect(page.locator(".chip")).to_have_text(["queue is printing", "queue is billing"])

    # With no query, the documents that the filter allows are listed.
    expect(page.locator(".hits .summary strong")).to_have_text("30 documents")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".card .id")).to_have_text(sorted(f"T-{n}" for n in range(1, 60, 2)))


def test_a_reversed_range_is_explained_and_swapped(visit, server):
    page = visit('#/desk/search?q=vpn tunnel&filter={"date":{"gte":"2026-02-01","lte":"2026-01-10"}}')
    expect(page.get_by_text("The first date is after the last")).to_be_visible()
    page.get_by_role("button", name="Swap them").click()
    dates = {"date": {"gte": "2026-01-10", "lte": "2026-02-01"}}
    expect_hits(page, server, text="vpn tunnel", collapse=True, filter=dates)
    add_filter(page, "number", "is at least", "9")
    add_filter(page, "number", "is at most", "10")
    expect(page.get_by_role("button", name="Swap them")).to_be_hidden()
    add_filter(page, "number", "is at most", "8")
    expect(page.get_by_text("The lower bound is above the upper one")).to_be_visible()


def test_a_period_says_that_it_leaves_out_undated_documents(visit, server, name):
    server.site.add([{"id": n, "text": "kettle", "date": "2026-01-05" if n < 2 else None} for n in range(5)], name)
    page = visit(f"#/{name}/search?q=kettle")
    add_filter(page, "Date", "from", "2026-01-01")
    remark = page.get_by_text("3 documents with no date are left out.")
    expect(remark).to_be_visible()
    page.goto(f"{server.url}/#/{name}/topics?since=2026-01-01")
    expect(page.get_by_role("button", name="Show all time")).to_be_visible()
    expect(remark).to_be_visible()
    page.get_by_role("button", name="Show all time").click()
    expect(page.get_by_text("in 5 documents")).to_be_visible()
    expect(remark).to_be_hidden()


def test_a_hit_shows_its_language_which_becomes_a_filter(visit, server, name):
    texts = {"en": "The VPN 809 does not work when I am at home", "ru": "VPN 809 не работает, когда я дома"}
    server.site.add([{"id": code, "text": text} for code, text in texts.items()], name)
    server.site.build(name)
    page = visit(f"#/{name}/search?q=VPN 809")
    page.get_by_role("button", name="language Russian").click()
    expect(page.locator(".chip")).to_have_text(["Language is Russian"])
    expect(page.locator(".card .id")).to_have_text(["ru"])
    page.locator(".chip").click()
    open_filter(page, "Language", "is")
    page.get_by_label("Value").select_option(label="English")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".card .id")).to_have_text(["en"])
