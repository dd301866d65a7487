"""Links, reload and Back."""

import random
import re

from playwright.sync_api import expect

from tests.page.steps import PHONE, QUERY, expect_hits, give_key

LOST = "This address cannot show the search that it came from"


def test_the_address_of_a_long_query_gives_a_colleague_the_same_hits(visit, server):
    page, text = visit("#/desk/search"), "Принтер 😀 printer toner jam. " * 300
    page.get_by_label(QUERY).fill(text)
    expect(page).to_have_url(re.compile(r"search\?packed=[\w-]{50,500}$"))
    address = page.url

    colleague = visit("#/desk/search")
    colleague.get_by_label(QUERY).fill("invoice refund " * 500)
    expect(colleague).to_have_url(re.compile("packed="))
    colleague.goto(address)
    expect(colleague.get_by_label(QUERY)).to_have_value(text)
    expect_hits(colleague, server, text=text, collapse=True)
    colleague.goto(address[:-5])
    expect(colleague.get_by_role("alert")).to_contain_text(LOST)
    expect(colleague.get_by_label(QUERY)).to_be_empty()

    page.reload()
    page.get_by_role("link", name="Map", exact=True).click()
    marked = page.get_by_label("Mark documents like this")
    expect(marked).to_have_value(text)
    marked.fill("invoice refund " * 500)
    marked.blur()
    page.go_back()
    expect(page.get_by_label(QUERY)).to_have_value(text)


def test_a_text_too_long_for_any_address_stays_in_its_tab_and_says_so_elsewhere(visit):
    page, colleague = visit("#/desk/search"), visit("#/desk/search")
    texts = [f"printer {random.Random(seed).randbytes(26_000).hex(' ', 20)}" for seed in (1, 2)]
    for each, text in zip((page, colleague), texts, strict=True):
        each.get_by_label(QUERY).fill(text)
        expect(each).to_have_url(re.compile(r"search\?held=[\w-]+$"))
    page.reload()
    expect(page.get_by_label(QUERY)).to_have_value(texts[0])
    colleague.goto(page.url)
    expect(colleague.get_by_role("alert")).to_contain_text(LOST)
    colleague.get_by_label(QUERY).fill("ref1x")
    expect(colleague).to_have_url(re.compile(r"search\?q=ref1x$"))
    expect(colleague.get_by_role("alert")).to_be_hidden()


def follow_and_return(page, link):
    """The link is back where it was, with the focus."""
    link.scroll_into_view_if_needed()
    assert page.evaluate("scrollY") > 0
    top = link.bounding_box()["y"]
    link.click()
    expect(page.locator("article")).to_be_visible()
    page.go_back()
    expect(link).to_be_focused()
    assert abs(link.bounding_box()["y"] - top) < 2


def test_back_from_a_document_returns_to_the_place(visit, server):
    page = visit(f"#/desk/search?q={server.site.stored()['T-0']['text']}", **PHONE)
    page.get_by_role("button", name="Show more").click()
    follow_and_return(page, page.locator(".card h3 a").nth(15))

    page.goto(f"{server.url}/#/desk/topics?all=1")
    page.get_by_role("button", name=re.compile("Show the .* documents")).last.click()
    follow_and_return(page, page.locator(".members h3 a").last)


def test_forgetting_the_key_leaves_no_query_on_the_screen_or_behind_back(visit, server):
    page = visit("#/desk/search", key=None)
    page.get_by_label("Remember it on this device").check()
    give_key(page, server.key)
    page.get_by_label(QUERY).fill(f"{server.site.stored()['T-1']['text']} secret")
    page.locator(".card h3 a").first.click()
    page.get_by_role("link", name="Search", exact=True).click()
    page.get_by_label(QUERY).fill("a secret mail " * 500)
    expect(page).to_have_url(re.compile("packed="))
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_label(QUERY)).to_be_visible()

    page.get_by_role("button", name="Forget key").click()
    for tab in (page, other):
        expect(tab.get_by_role("heading", name="This server needs a key")).to_be_visible()
        expect(tab).to_have_url(f"{server.url}/#/")
        assert "secret" not in tab.content() + tab.evaluate("JSON.stringify([sessionStorage, localStorage])")
    page.evaluate(
        "new Promise((resolve) => { addEventListener('hashchange', resolve); history.go(-2) }).then(() => {})"
    )
    expect(page).to_have_url(f"{server.url}/#/")
