import random

from tests.harness.tickets import SUBJECTS, tickets

OUTAGE = "flood basement pump sandbags evacuation generator plumber drainage"


def march(words, count, prefix):
    rng = random.Random(0)
    texts = (" ".join(rng.choices(words.split(), k=10)) for _ in range(count))
    return [{"id": f"{prefix}-{n}", "text": text, "date": "2026-06-10"} for n, text in enumerate(texts)]


def topics(server, path, **body):
    return server.http.post(f"{path}/topics", json=body).raise_for_status().json()


def test_topics_cover_what_the_filter_allows_and_nothing_else(server):
    found = topics(server, "/v1/collections/desk", filter={"queue": ["network", "billing"]}, clusters=2)
    assert (found["documents"], found["unplaced"]) == (30, 0)
    assert [(topic["rank"], topic["size"]) for topic in found["topics"]] == [(1, 15), (2, 15)]
    for topic in found["topics"]:
        (queue,) = {document["metadata"]["queue"] for document in topic["documents"]}
        assert set(topic["keywords"]) <= set(SUBJECTS[queue].split()) and "id" not in topic


def test_a_subject_that_the_model_has_never_seen_is_a_topic_with_its_own_words(server, desk):
    server.http.post(f"{desk}/documents", json=march(OUTAGE, 20, "F") + march(SUBJECTS["printing"], 12, "P"))
    found = topics(server, desk, filter={"date": {"gte": "2026-06-01"}}, clusters=2)
    assert [topic["size"] for topic in found["topics"]] == [20, 12]
    assert set(found["topics"][0]["keywords"]) == set(OUTAGE.split())


def test_a_cluster_grows_against_the_time_before_the_period(server, desk):
    later = [each | {"date": "2026-09-01"} for each in march(SUBJECTS["printing"], 90, "L")]
    server.http.post(
        f"{desk}/documents", json=march(SUBJECTS["printing"], 16, "P") + march(SUBJECTS["billing"], 4, "B")
    )
    server.http.post(f"{desk}/documents", json=later)
    printing = server.http.post(f"{desk}/similar", json={"text": "printer toner", "k": 0}).json()["cluster"]
    server.http.patch(f"{desk}/clusters/{printing['id']}", json={"label": "Print room"})
    found = topics(server, desk, filter={"date": {"gte": "2026-06-01", "lte": "2026-06-10"}})
    assert found["growing"] == [{"id": printing["id"], "label": "Print room", "size": 16, "expected": 5.0}]
    assert found["compared_with"] == 60


def test_tiny_and_empty_periods_are_answered(shared_server):
    for count in (0, 1, 2, 3):
        found = topics(shared_server(), "/v1/collections/desk", filter={"number": {"lt": count}}, clusters=9)
        assert sum(topic["size"] for topic in found["topics"]) == found["documents"] == count


def test_topics_need_no_build_and_no_body(shared_server, name):
    server = shared_server()
    server.site.add(tickets(), name)
    found = server.http.post(f"/v1/collections/{name}/topics").json()
    assert [topic["size"] for topic in found["topics"]] == [15] * 4
    assert (found["build"], found["growing"]) == (None, [])


def test_a_wrong_request_names_its_fault(shared_server):
    for body, code in (({"filter": {"nope": 1}}, "unknown_filter_key"), ({"clusters": 0}, "invalid_request")):
        assert shared_server().http.post("/v1/collections/desk/topics", json=body).json()["code"] == code
