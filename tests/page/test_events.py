"""Stories and incidents."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.harness.site import unique_name
from tests.harness.tickets import tickets

BURST = 25


@pytest.fixture(scope="module")
def outage(shared_server):
    """The name of a collection with four quiet weeks, and a burst of reports in the last hour."""
    site, name, now, rng = shared_server().site, unique_name(), datetime.now(UTC), random.Random(0)
    usual = [each | {"date": (now - timedelta(hours=2 + 3 * n)).isoformat()} for n, each in enumerate(tickets(224))]
    words = ["again", "today", "urgent", "please", "upstairs", "everyone", "morning", "since"]
    burst = [
        {
            "id": f"B-{n}",
            "title": "Payroll portal shows error 503",
            "text": f"The payroll portal shows error 503 {' '.join(rng.sample(words, 3))}",
            "date": (now - timedelta(minutes=60 - 2 * n)).isoformat(),
        }
        for n in range(BURST)
    ]
    site.add(usual + burst, name)
    site.build(name)
    return name


def expect_members(page, ids):
    expect(page.locator(".members .id")).to_have_text(ids[:20])
    page.locator(".members").get_by_role("button", name="Show more").click()
    expect(page.locator(".members .id")).to_have_text(ids[:40])
    page.reload()
    expect(page.locator(".members .id")).to_have_text(ids[:40])


def test_stories_have_timelines_and_page_through_their_members(visit, server, outage):
    stories = server.http.post(f"/v1/collections/{outage}/stories", json={"order": "latest"}).json()["stories"]
    page = visit(f"#/{outage}/stories?all=1")
    page.get_by_label("Order").select_option(label="Latest first")
    expect(page.locator(".group h3")).to_have_text([story["label"] for story in stories[:20]])
    story, first = stories[0], page.locator(".group").first
    assert story["size"] == BURST
    heights = first.locator(".slices span").evaluate_all("bars => bars.map((bar) => bar.offsetHeight)")
    assert heights == pytest.approx([max(heights) * n / max(story["timeline"]) for n in story["timeline"]], abs=1)
    assert max(heights) > 20
    first.get_by_role("button", name=f"Show the {BURST} documents").click()
    expect_members(page, story["ids"])


def test_an_open_incident_shows_on_every_view_and_leads_to_its_documents(visit, server, outage):
    (incident,) = server.http.get(f"/v1/collections/{outage}/incidents").json()["incidents"]
    page = visit(f"#/{outage}/search")
    strip = page.get_by_role("complementary", name="Open incidents")
    for view in ("Clusters", "Import", "Builds"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page).to_have_title(f"{view} · {outage} · nearkin")
        expect(strip).to_contain_text(f"{incident['label']}{incident['size']} documents")
    strip.get_by_role("link").click()
    expect_members(page, incident["ids"])

    page.get_by_label("An earlier day").fill("2020-01-01")
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.get_by_role("heading", name="Too little history")).to_be_visible()
    page.get_by_role("link", name="Search", exact=True).click()
    expect(strip).to_be_visible()
    page.get_by_label("Collection").select_option("desk")
    expect(strip).to_be_hidden()
