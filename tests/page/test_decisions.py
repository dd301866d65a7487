"""Predictions and duplicates."""

import pytest
from playwright.sync_api import expect

from tests.harness.site import unique_name
from tests.harness.tickets import tickets
from tests.page.steps import QUERY, expect_hits

REPORT = "The scanner upstairs shows error E417 and smudges every second page"


@pytest.fixture(scope="module")
def trained(shared_server):
    """The name of a collection that predicts `queue`, and holds one report twice."""
    site, name = shared_server().site, unique_name()
    twice = [{"id": id_, "text": REPORT, "date": "2026-03-05"} for id_ in ("first", "second")]
    site.add([*(each | {"answer": f"See the {each['metadata']['queue']} guide"} for each in tickets()), *twice], name)
    site.build(name, predict=["queue"])
    return name


def test_a_trained_field_is_predicted_beside_the_hits_and_reported_with_the_build(visit, server, trained):
    page, text = visit(f"#/{trained}/search"), "invoice refund overdue payment"
    page.get_by_label(QUERY).fill(text)
    best = expect_hits(page, server, trained, text=text, collapse=True, predict=["queue"])["predictions"]["queue"][0]
    expect(page.locator(".odds li").first).to_have_text(f"billing{min(best['probability'], 0.99):.0%}")

    page.get_by_role("link", name="Builds").click()
    report = server.http.get(f"/v1/collections/{trained}/builds").json()["builds"][0]["predictions"]["queue"]
    cells = page.get_by_role("table", name="Predictions").get_by_role("cell")
    expect(cells).to_contain_text(["queue", "4", str(report["documents"]), f"{report['accuracy']:.0%}"])


def test_any_field_can_be_predicted_for_a_stored_document(visit):
    page = visit("#/desk/document?id=T-1")
    page.get_by_label("Predict", exact=True).select_option("queue")
    page.reload()
    expect(page.locator(".odds bdi").first).to_have_text("printing")


def test_duplicates_are_shown_beside_the_hits_folded_into_them_and_listed(visit, trained):
    page = visit(f"#/{trained}/document?id=second")
    likely = page.get_by_role("region", name="Likely duplicates").get_by_role("link")
    expect(likely).to_contain_text([REPORT])
    expect(page.locator(".card").first).to_contain_text("Likely duplicate")

    page.get_by_role("link", name="Search", exact=True).click()
    page.get_by_label(QUERY).fill(REPORT)
    page.locator(".card").first.get_by_text("1 more document like it").click()
    assert {*page.locator(".card").first.locator(".id, .folded a").all_inner_texts()} == {"first", "second"}

    page.get_by_role("link", name="Duplicates", exact=True).click()
    page.locator(".group").filter(has_text=REPORT).get_by_role("button", name="Show the 2 documents").click()
    expect(page.locator(".members .id")).to_have_text(["first", "second"])


def test_hits_with_the_same_answer_can_be_folded(visit, server, trained):
    text = "vpn tunnel router printer toner paper"
    page = visit(f"#/{trained}/search?q={text}")
    page.get_by_label("One hit for each answer").check()
    assert len(expect_hits(page, server, trained, text=text, collapse="answer")["hits"]) < 10


def test_a_large_collections_duplicates_are_found_only_when_asked_for_and_once(visit, trained):
    page, asked = visit(f"#/{trained}/search"), []
    page.route(
        f"**/collections/{trained}", lambda route: route.fulfill(json=route.fetch().json() | {"documents": 10**6})
    )
    page.on("request", lambda request: request.url.endswith("/duplicates") and asked.append(request))
    page.get_by_role("link", name="Duplicates", exact=True).click()
    page.get_by_role("button", name="Find the duplicates").click()
    page.get_by_role("button", name="Show the").first.click()
    page.locator(".members h3 a").first.click()
    expect(page.locator("article")).to_be_visible()
    page.go_back()
    expect(page.locator(".members h3 a").first).to_be_focused()
    assert len(asked) == 1
