import json

import pytest

from tests.harness.site import ids
from tests.harness.tickets import tickets

DESK = "/v1/collections/desk"
TICKETS = {ticket["id"]: ticket for ticket in tickets()}


def similar(server, path=DESK, **query):
    response = server.http.post(f"{path}/similar", json=query)
    assert response.status_code == 200, response.text
    return response.json()


def test_a_text_finds_its_subject_with_the_stored_fields(server):
    found = similar(server, text="the printer has a paper jam", k=5)
    assert [hit["metadata"]["queue"] for hit in found["hits"]] == ["printing"] * 5
    scores = [hit["score"] for hit in found["hits"]]
    assert scores == sorted(scores, reverse=True) and 0 < scores[0] <= 1
    for hit in found["hits"]:
        assert {key: hit[key] for key in ("title", "answer", "date")}.items() <= TICKETS[hit["id"]].items()
        assert hit["cluster"] == {"id": found["cluster"]["id"], "label": found["cluster"]["label"]}
    assert found["build"] == server.http.get(DESK).json()["build"]


def test_a_stored_document_is_left_out_of_its_own_hits(server):
    own = TICKETS["T-5"]
    by_text, by_id = similar(server, title=own["title"], text=own["text"], k=6), similar(server, id="T-5", k=5)
    assert ids(by_text) == ["T-5", *ids(by_id)]
    assert similar(server, id="T-5", k=0) | {"took_ms": 0, "confidence": 0} == by_id | {
        "hits": [],
        "took_ms": 0,
        "confidence": 0,
    }


@pytest.mark.parametrize("text", ["ъыъ щщщ", "?!"])
@pytest.mark.parametrize("option", ["explain", "exact", "collapse"])
def test_a_text_that_shares_nothing_gets_no_hits(shared_server, text, option):
    found = similar(shared_server(), text=text, **{option: True})
    assert (found["hits"], found["cluster"], found["confidence"]) == ([], None, 0)


@pytest.mark.parametrize(
    "query",
    [{"text": "vpn drops"}, {"id": "T-3", "collapse": True}, {"title": "refund", "filter": {"number": {"lt": 30}}}],
)
def test_the_quick_lane_the_route_and_a_batch_agree(server, query):
    padded = server.http.post(f"{DESK}/similar", content=json.dumps(query) + " " * 40_000).json()
    batch = server.http.post(f"{DESK}/similar/batch", json={"queries": [query]}).json()["results"][0]
    assert similar(server, **query) | {"took_ms": 0} == padded | {"took_ms": 0} == batch | {"took_ms": 0}


def test_exact_search_ranks_the_same(server):
    assert ids(similar(server, text="invoice refund", exact=True)) == ids(similar(server, text="invoice refund"))


def test_filters_and_exclusions_allow_only_what_they_say(server):
    given = {"queue": ["network", "billing"], "answer": {"exists": False}, "date": {"lte": "2026-01-21"}}
    found = similar(server, text="vpn tunnel router gateway latency", k=50, filter=given, exclude_ids=["T-4"])
    assert set(ids(found)) == {"T-0", "T-8", "T-12", "T-16", "T-20"}


def test_a_cluster_works_as_a_filter(server):
    cluster = similar(server, text="password login", k=0)["cluster"]["id"]
    found = similar(server, text="password invoice printer", k=60, filter={"cluster": cluster})
    assert {hit["cluster"]["id"] for hit in found["hits"]} == {cluster}


def test_a_key_becomes_known_with_the_first_document_that_holds_it(server, desk):
    query = {"text": "vpn", "filter": {"site": "Vilnius"}}
    refusal = server.http.post(f"{desk}/similar", json=query).json()
    assert refusal["code"] == "unknown_filter_key" and "number, queue" in refusal["detail"]
    server.http.patch(f"{desk}/documents/T-0", json={"metadata": {"Site": ["Vilnius", "Riga"]}})
    assert ids(similar(server, desk, **query)) == ["T-0"]


def test_explain_splits_the_score_and_marks_the_snippet(server):
    found = similar(server, text="toner qqqzzz", k=1, explain=True)
    hit = found["hits"][0]
    assert sum(hit["explain"]["channels"].values()) == pytest.approx(hit["score"], abs=1e-3)
    assert (
        {hit["snippet"][start:end] for start, end in hit["explain"]["marks"]}
        == {"toner"}
        == set(hit["explain"]["words"])
    )
    assert found["explain"]["unknown_words"] == ["qqqzzz"]


def test_thresholds_cut_hits(server):
    whole = similar(server, text="vpn")
    floor = (whole["hits"][2]["score"] + whole["hits"][3]["score"]) / 2
    assert ids(similar(server, text="vpn", min_score=floor)) == ids(whole)[:3]
    assert similar(server, text="vpn", min_confidence=min(1, whole["confidence"] + 0.01))["hits"] == []


def test_collapse_folds_copies_into_one_hit_with_a_count(server, desk):
    text = "The router in the basement blinks orange since the thunderstorm"
    server.http.post(f"{desk}/documents", json=[{"id": f"copy-{number}", "text": text} for number in range(4)])
    first, *others = similar(server, desk, text=text, k=3, collapse=True)["hits"]
    assert (first["id"], first["duplicates"], [hit["id"][:2] for hit in others]) == ("copy-0", 3, ["T-", "T-"])


def test_a_bad_query_fails_alone_in_its_batch(server):
    queries = [{"id": "absent"}, {"text": "vpn", "k": 1}, {"k": -1}, 5, {"text": "vpn", "filter": {"no": 1}}]
    results = server.http.post(f"{DESK}/similar/batch", json={"queries": queries}).json()["results"]
    codes = [result["error"]["code"] if "error" in result else len(result["hits"]) for result in results]
    assert codes == ["document_not_found", 1, "invalid_request", "invalid_request", "unknown_filter_key"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{}", "the query is empty"),
        ('{"text": " \\n"}', "the query is empty"),
        ('{"text": "a", "id": "T-1"}', "not both"),
        ('{"text": "a", "k": 1001}', "k: Input should be less than or equal to 1000"),
        ('{"text": "a", "top": 3}', "top: no such field"),
        ('{"text": "a", "min_score": NaN}', "NaN"),
        ('{"text": "a", "min_score": 1e999}', "finite"),
        ('{"text": "\\ud800"}', "surrogate"),
        ('{"text": "a"', "not valid JSON"),
        ("[" * 5_000, "not valid JSON"),
        ("", "required"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_query_gets_a_problem_that_names_the_cause(shared_server, body, cause):
    response = shared_server().http.post(f"{DESK}/similar", content=body)
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert cause in response.json()["detail"]
