"""What holds in every view: keys, addresses, phones, the dark scheme and proxies."""

import pytest
from playwright.sync_api import expect

from tests.harness.manual import behind_nginx
from tests.page.steps import give_key

VIEWS = {
    "search?q=ref1x": ".card",
    "document?id=T-1": "article",
    "clusters": ".tile",
    "clusters?id=1": ".naming",
    "topics?all=1": ".growth",
    "map": "canvas",
    "stories?all=1": ".stories, .blank",
    "import": ".drop",
    "incidents": ".blank",
    "builds": "table",
    "duplicates": ".group, .blank",
}


@pytest.fixture
def prefixed(server, tmp_path):
    """The page's address behind nginx, configured as the manual prints it."""
    with behind_nginx(server, tmp_path) as address:
        yield f"{address}/nearkin/"


def test_a_key_is_asked_for_kept_for_the_tab_and_forgotten(visit, server):
    page = visit("#/desk/document?id=T-1", key=None)
    give_key(page, "wrong")
    expect(page.get_by_role("alert")).to_have_text("That key is unknown or has been revoked.")
    give_key(page, f" {server.key} ")
    page.reload()
    expect(page.locator("article .id")).to_have_text("T-1")
    assert server.key not in page.url + page.evaluate("JSON.stringify(localStorage)")
    page.get_by_role("button", name="Forget key").click()
    expect(page.get_by_role("heading", name="This server needs a key")).to_be_visible()


def test_a_key_without_the_role_is_told_so_and_can_be_changed(visit, server):
    page = visit("#/desk/builds", key=server.site.key("read"))
    page.get_by_role("button", name="Reindex").click()
    expect(page.get_by_role("alert")).to_contain_text("admin")
    page.get_by_role("button", name="Use another key").click()
    page.get_by_label("Remember it on this device").check()
    give_key(page, server.key)
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_role("table")).to_be_visible()


def test_a_wrong_address_and_a_lost_server_are_explained(visit, server):
    page = visit()
    for address, message in {
        "nowhere/search": "There is no collection “nowhere”",
        "desk/constructor": "no such view",
        "desk/document?id=gone": "gone",
        "desk/document?id=..": "A browser cannot ask",
        "desk/clusters?id=../builds": "No such cluster",
        "desk/search?filter=null&k=x": "Search 60 documents",
    }.items():
        page.goto(f"{server.url}/#/{address}")
        expect(page.locator("main")).to_contain_text(message)
    page.context.set_offline(True)
    page.get_by_label("Find documents like this").fill("ref1x")
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".card .id").first).to_have_text("T-1")


def test_every_view_works_below_an_nginx_prefix_on_a_dark_phone(prefixed, visit):
    page = visit(root=prefixed, viewport={"width": 320, "height": 640}, color_scheme="dark")
    for view, landmark in VIEWS.items():
        page.goto(f"{prefixed}#/desk/{view}")
        expect(page.locator(landmark).first).to_be_attached()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, view
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 22)")


def test_the_files_need_no_key_and_are_revalidated(server):
    with server.client(None) as client:
        script = client.get("/page/main.js").raise_for_status()
        assert script.headers["cache-control"] == "no-cache"
        assert client.get("/page/main.js", headers={"If-None-Match": script.headers["etag"]}).status_code == 304
        assert "default-src 'none'" in client.head("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    "path", ["missing.js", "", "views", "%2e%2e/settings.py", "%2Fetc/hostname", "a%00", "a" * 300]
)
def test_only_the_pages_own_files_are_served(server, path):
    assert server.http.get(f"/page/{path}").json()["code"] == "not_found"
