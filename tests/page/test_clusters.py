from datetime import datetime

from playwright.sync_api import expect


def test_clusters_are_listed_opened_renamed_and_searched(visit, server, desk, name):
    clusters = server.http.get(f"{desk}/clusters").json()["clusters"]
    first = server.http.get(f"{desk}/clusters/{clusters[0]['id']}").json()
    page = visit(f"#/{name}/clusters")
    expect(page.locator(".tile h2")).to_have_text([each["label"] for each in clusters])
    page.locator(".tile").first.click()
    expect(page.locator(".card .id")).to_have_text([each["id"] for each in first["documents"]])
    members = server.http.get(f"{desk}/documents", params={"filter": f'{{"cluster": {first["id"]}}}'}).json()
    page.get_by_role("button", name=f"List all {first['size']}").click()
    expect(page.locator(".card .id")).to_have_text([each["id"] for each in members["documents"]])

    for typed, label in [("", first["label"]), ("First line", "First line")]:
        page.get_by_role("button", name="Rename").click()
        page.get_by_label("Name").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text(label)
    page.get_by_role("link", name="Search within it").click()
    expect(page.locator(".chip")).to_have_text("Cluster is First line")


def test_topics_show_a_period_and_the_clusters_that_grew(visit, server, desk, name):
    burst = [{"id": n, "text": f"printer toner paper jam tray n{n}x", "date": "2026-06-01"} for n in range(30)]
    server.site.add(burst, name)
    found = server.http.post(f"{desk}/topics", json={"filter": {"date": {"gte": "2026-03-01"}}}).json()
    assert found["topics"] and found["growing"]
    page = visit(f"#/{name}/topics?since=2030-01-01")
    expect(page.get_by_text("No documents in this period")).to_be_visible()
    page.get_by_label("Until").fill("2026-03-01")
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.get_by_text("The period ends before it begins")).to_be_visible()
    page.get_by_role("button", name="Swap the dates").click()
    page.reload()
    expect(page.locator(".card h3")).to_have_text([each["label"] for each in found["topics"]])
    expect(page.locator(".growth a")).to_have_text([each["label"] for each in found["growing"]])

    page.get_by_role("button", name="Show the").first.click()
    expect(page.locator(".members .id")).to_have_count(min(20, found["topics"][0]["size"]))
    assert set(page.locator(".members .id").all_inner_texts()) <= set(found["topics"][0]["ids"])

    page.locator(".growth a").first.click()
    expect(page.locator(".chip")).to_have_text(["Date from 2026-03-01", "Date until 2030-01-01"])
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".card")).to_have_count(found["growing"][0]["size"])


def test_topics_open_on_the_shortest_recent_period_that_has_any(visit):
    page = visit("#/desk/search", timezone_id="UTC")
    page.clock.set_fixed_time(datetime(2026, 3, 20, 12))
    page.get_by_role("link", name="Topics").click()
    expect(page.get_by_role("button", pressed=True)).to_have_text("30 days")
    expect(page.get_by_label("From")).to_have_value("2026-02-19")
    expect(page.locator(".summary").first).to_contain_text("in 14 documents")
