import json
import re
import time
from datetime import UTC, datetime

import pytest

from nearkin.schemas.events import Incidents, Stories
from tests.harness.events import START, documents_on, moment, ordinary_days


def lone(count=30):
    return [document for n in range(count) for document in documents_on(f"lone{n}", [n / 10])]


def ids_of(documents):
    return [document["id"] for document in documents]


def stories(server, name, **body):
    found = server.http.post(f"/v1/collections/{name}/stories", json=body).raise_for_status().json()
    assert Stories.model_validate(found).model_dump() == found
    return found


def incidents(server, name, **query):
    found = server.http.get(f"/v1/collections/{name}/incidents", params=query).raise_for_status().json()
    assert Incidents.model_validate(found).model_dump() == found
    return found


def paged(ask):
    """The ids on each page that `ask(paging)` gives."""
    pages, paging = [], {}
    while paging.get("cursor", True):
        page = ask(paging).raise_for_status().json()
        pages.append(ids_of(page["documents"]))
        paging = {"cursor": page["next_cursor"]}
    assert page["total"] == sum(map(len, pages))
    return pages


def test_a_story_has_its_documents_dates_and_a_label(shared_server, name):
    server, flood = shared_server(), documents_on("flood", [1, 1, 1.02, 1.125, None], title="  Flood in\nthe basement")
    server.site.add(lone() + flood[::-1] + documents_on("fire", [2, 2.5]), name)
    found = stories(server, name)
    assert (found["total"], found["documents"], found["alone"], found["next_offset"]) == (2, 37, 30, None)
    assert found["stories"][0] | {"id": None} == {
        "id": None,
        "label": "Flood in the basement",
        "size": 5,
        "first": moment(1),
        "last": moment(1.125),
        "timeline": [3, 0, 0, 1],
        "ids": ["flood-1", "flood-0", "flood-2", "flood-3", "flood-4"],
    }
    latest = stories(server, name, order="latest", limit=1, max_ids=1)
    assert ([story["ids"] for story in latest["stories"]], latest["next_offset"]) == ([["fire-0"]], 1)
    assert [story["size"] for story in stories(server, name, until="2026-01-06")["stories"]] == [4]
    path = f"/v1/collections/{name}/stories/{found['stories'][0]['id']}/members"
    pages = paged(lambda paging: server.http.post(path, json=paging | {"limit": 2}))
    assert pages == [["flood-1", "flood-0"], ["flood-2", "flood-3"], ["flood-4"]]
    assert server.http.post(path, json={"since": "2026-01-07"}).json()["code"] == "story_not_found"


def test_a_story_keeps_its_id_whatever_happens_to_it(server, name):
    def flood(**body):
        (story,) = (each for each in stories(server, name, **body)["stories"] if each["ids"][0].startswith("flood"))
        return story["id"], story["size"]

    server.site.add(lone() + documents_on("flood", [1, 2, 3]) + documents_on("fire", [1, 2]), name)
    server.site.build(name, language="en")
    known, _ = flood()
    server.http.post(f"/v1/collections/{name}/documents", json=documents_on("flood", [0, 3, 4, 4], first=3))
    assert flood() == (known, 7)
    server.site.delete(["flood-0", "flood-3"], name)
    server.site.build(name, retrain=True, seed=1)
    assert flood() == (known, 5)
    assert flood(since=moment(3.5)) == (known, 2)
    assert len({story["id"] for story in stories(server, name)["stories"]}) == 2


def test_an_incident_counts_only_the_day_up_to_the_time_asked_for(server, name):
    outage = documents_on("outage", [27.5 + n / 200 for n in range(15)])
    server.site.add(ordinary_days() + outage, name)
    found = incidents(server, name, at=moment(28))
    (incident,) = found["incidents"]
    assert (incident["ids"], incident["expected"], incident["since"]) == (ids_of(outage), 0, moment(27.5))
    assert incident["label"] in [each["text"] for each in outage] and found["enough_history"]
    (earlier,) = incidents(server, name, at=outage[9]["date"])["incidents"]
    assert (earlier["id"], earlier["size"]) == (incident["id"], 10)
    assert incidents(server, name, at=moment(27.4))["incidents"] == []
    assert incidents(server, name, at=moment(28.6))["incidents"] == []
    path = f"/v1/collections/{name}/incidents/{incident['id']}/members"
    pages = paged(lambda paging: server.http.get(path, params=paging | {"at": found["at"], "limit": 10}))
    assert pages == [ids_of(outage[:10]), ids_of(outage[10:])]
    assert server.http.get(path).json()["code"] == "incident_not_found"


def test_undated_writes_on_a_new_subject_raise_the_gauge_with_no_rebuild(shared_server, name):
    def gauges():
        found = re.findall(
            rf'^nearkin_(incident\w+){{collection="{name}"}} (\S+)', server.http.get("/metrics").text, re.M
        )
        return {gauge: float(value) for gauge, value in found}

    server, today = shared_server(), (datetime.now(UTC) - START).total_seconds() / 86_400
    server.site.add(ordinary_days(first_day=today - 28), name)
    server.site.build(name, language="en")
    assert gauges() == {"incidents": 0, "incident_documents": 0}
    before = time.time()
    server.http.post(f"/v1/collections/{name}/documents", json=documents_on("outage", [None] * 12)).raise_for_status()
    assert gauges() == {"incidents": 1, "incident_documents": 12}
    (incident,) = incidents(server, name)["incidents"]
    assert before <= datetime.fromisoformat(incident["since"]).timestamp() <= time.time()
    assert incidents(server, name, at="1h")["incidents"] == []


@pytest.mark.parametrize(("days", "count", "phrase"), [(1.5, 0, "to find incidents"), (4, 1, "the weekly pattern")])
def test_a_short_history_is_named(shared_server, name, days, count, phrase):
    server = shared_server()
    server.site.add(ordinary_days(days) + documents_on("outage", [days - n / 200 for n in range(15)]), name)
    found = incidents(server, name, at=moment(days))
    assert (len(found["incidents"]), found["enough_history"]) == (count, False) and phrase in found["note"]


def test_documents_with_bare_dates_make_incidents_and_timelines_by_the_day(shared_server, name):
    server, batch = shared_server(), ordinary_days() + documents_on("outage", [27.5] * 15)
    server.site.add([each | {"date": each["date"][:10]} for each in batch + documents_on("fire", [1, 1, 3])], name)
    assert [each["size"] for each in incidents(server, name, at="2026-02-01")["incidents"]] == [15]
    assert incidents(server, name, at="2026-02-02")["incidents"] == []
    (fire,) = (each for each in stories(server, name)["stories"] if each["ids"][0] == "fire-0")
    assert (fire["first"], fire["last"], fire["timeline"]) == ("2026-01-06", "2026-01-08", [2, 0, 1])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"since": "yesterday"}, "`since` takes"),
        ({"since": "1d", "until": "2w"}, "Swap them"),
        ({"since": "7d", "filter": {"Date": {"exists": True}}}, "not in both"),
        ({"filter": {"nope": 1}}, "filter key"),
    ],
)
def test_a_wrong_period_names_its_fault(shared_server, body, cause):
    response = shared_server().http.post("/v1/collections/desk/stories", json=body)
    assert response.status_code == 422 and cause in response.json()["detail"]


@pytest.mark.parametrize("bound", ["0001-01-01", "9999-12-31", "99999w", "0m"])
def test_the_ends_of_the_calendar_are_answered(shared_server, bound):
    assert incidents(shared_server(), "desk", at=bound)["incidents"] == []
    assert stories(shared_server(), "desk", since=bound, until=bound)["total"] == 0


def test_the_listing_pages_through_what_a_filter_allows_with_live_changes(server, desk):
    def listed(allowed, limit):
        query = {"filter": json.dumps(allowed), "limit": limit}
        return paged(lambda paging: server.http.get(f"{desk}/documents", params=query | paging))

    toner = {"id": "T-10b", "text": "printer toner paper jam", "metadata": {"queue": "printing"}}
    server.http.post(f"{desk}/documents", json=[toner])
    server.http.delete(f"{desk}/documents/T-5")
    expected = sorted(["T-10b", *(f"T-{number}" for number in range(1, 60, 4) if number != 5)])
    assert listed({"queue": "printing"}, 5) == [expected[:5], expected[5:10], expected[10:]]
    cluster = server.http.post(f"{desk}/similar", json={"id": "T-1", "k": 0}).json()["cluster"]["id"]
    assert listed({"cluster": cluster}, 100) == [expected]
    assert listed({"queue": "none"}, 5) == [[]]


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ({"filter": "queue=printing"}, "invalid_filter"),
        ({"filter": "[1]"}, "invalid_filter"),
        ({"filter": '{"number": NaN}'}, "invalid_filter"),
        ({"filter": '{"nope": 1}'}, "unknown_filter_key"),
        ({"filter": '{"number": 1}', "cursor": "?!"}, "invalid_request"),
    ],
)
def test_a_wrong_listing_is_refused(shared_server, query, code):
    assert shared_server().http.get("/v1/collections/desk/documents", params=query).json()["code"] == code


def test_a_topic_gives_its_members(shared_server):
    server, body = shared_server(), {"filter": {"queue": ["network", "billing"]}, "clusters": 2}
    topics = server.http.post("/v1/collections/desk/topics", json=body).json()["topics"]
    assert sorted(topic["ids"] for topic in topics) == [sorted(f"T-{n}" for n in range(at, 60, 4)) for at in (0, 3)]
    path = "/v1/collections/desk/topics/{}/members"
    pages = paged(lambda paging: server.http.post(path.format(2), json=body | paging | {"limit": 10}))
    assert pages == [topics[1]["ids"][:10], topics[1]["ids"][10:]]
    assert server.http.post(path.format(3), json=body).json()["code"] == "topic_not_found"
