from playwright.sync_api import expect

from nearkin.store import jobs


def test_a_reindex_is_started_watched_and_rolled_back(visit, server, desk, name):
    old = server.http.get(desk).json()["build"]
    page = visit(f"#/{name}/builds")
    active = page.get_by_role("row").filter(has=page.locator(".badge"))
    expect(page.get_by_role("link", name="desk 60 documents")).to_be_visible()
    page.get_by_role("button", name="Reindex").dblclick()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(page.get_by_role("status")).to_contain_text("The last reindex finished")
    expect(active).not_to_contain_text(old)

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Activate").click()
    expect(active).to_contain_text(old)
    expect(page.get_by_text("A rollback has paused automatic rebuilds")).to_be_visible()


def test_a_reindex_can_be_cancelled(visit, server, name):
    server.site.add([{"text": "kettle"}], name)
    with jobs.owned(server.site.database, server.site.collection(name).id, {}, retrain=False):
        page = visit(f"#/{name}/builds")
        page.get_by_role("button", name="Cancel the reindex").click()
        expect(page.get_by_role("status")).to_contain_text("was cancelled")
    page.get_by_role("link", name="Map").click()
    expect(page.get_by_role("heading", name="Not built yet")).to_be_visible()
