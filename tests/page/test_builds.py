from playwright.sync_api import expect

from nearkin.store import jobs
from tests.page.steps import PHONE


def test_a_reindex_is_started_watched_and_rolled_back(visit, server, desk, name):
    old = server.http.get(desk).json()["build"]
    page = visit(f"#/{name}/builds")
    active = page.get_by_role("row").filter(has=page.locator(".badge"))
    expect(page.get_by_role("link", name="desk 60 documents")).to_be_visible()
    reindex = page.get_by_role("button", name="Reindex", exact=True)
    page.get_by_text("Fields to predict").click()
    page.get_by_label("queue").check()
    box = reindex.bounding_box()
    reindex.click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    # A second, slow click or key press neither cancels the reindex nor starts another.
    page.mouse.click(box["x"] + 10, box["y"] + 10)
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator(".builds tbody tr")).to_have_count(2)
    expect(page.get_by_role("status")).to_contain_text("The last reindex finished")
    assert [job["status"] for job in server.http.get(f"/v1/jobs?collection={name}").json()["jobs"]] == ["succeeded"] * 2
    expect(active).not_to_contain_text(old)
    expect(page.get_by_role("table", name="Predictions")).to_contain_text("queue")

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Activate").click()
    expect(active).to_contain_text(old)
    expect(page.get_by_text("Retraining is paused after a rollback")).to_be_visible()

    reader = visit(
        f"#/{name}/builds", key=server.site.key("read"), **PHONE | {"viewport": {"width": 390, "height": 300}}
    )
    reader.once("dialog", lambda dialog: dialog.accept())
    reader.get_by_role("button", name="Activate").evaluate("(button) => button.scrollIntoView()")
    reader.get_by_role("button", name="Activate").tap()
    expect(reader.get_by_role("alert")).to_be_in_viewport(ratio=1)


def test_an_outdated_build_is_called_so(visit):
    def outdate(route):
        builds = route.fetch().json()["builds"]
        route.fulfill(json={"builds": [build | {"outdated": True} for build in builds]})

    # A server would rebuild a really outdated build while the test looked at it.
    page = visit("#/desk/search")
    page.route("**/desk/builds", outdate)
    page.get_by_role("link", name="Builds").click()
    expect(page.get_by_role("cell", name="Active Outdated")).to_be_visible()
    expect(page.get_by_text("made by another release")).to_be_visible()


def test_a_reindex_can_be_cancelled(visit, server, name):
    server.site.add([{"text": "kettle"}], name)
    with jobs.owned(server.site.database, server.site.collection(name).id, {}, retrain=False):
        page = visit(f"#/{name}/builds")
        page.get_by_role("button", name="Cancel the reindex").click()
        expect(page.get_by_role("status")).to_contain_text("was cancelled")
    page.get_by_role("link", name="Map").click()
    expect(page.get_by_role("heading", name="Not built yet")).to_be_visible()
