import subprocess
import sys
import time

import orjson
import pytest

from nearkin import limits
from nearkin.errors import UsageError
from nearkin.operations import similar
from nearkin.schemas.similar import SimilarRequest
from tests.harness.site import ids
from tests.harness.tickets import tickets

PRINTER = "the printer has a paper jam and no toner"
ROUTER = "The router in the basement blinks orange since the thunderstorm last night and nobody can get online"


def likeliest(site, key="queue", **query):
    first, *_ = site.similar(k=0, predict=[key], **query)["predictions"][key]
    return first["value"], first["probability"]


def quickly(site, **request):
    live = site.searchers.current(site.collection())
    return orjson.loads(orjson.dumps(similar.answer_quickly(live, SimilarRequest(**request), time.perf_counter())))


def test_a_key_is_predicted_before_a_build_and_follows_the_documents_after_it(site):
    site.add(tickets())
    value, probability = likeliest(site, text=PRINTER)
    assert value == "printing" and probability > 0.5
    site.build(clusters=4, predict=["Queue"])
    value, probability = likeliest(site, text=PRINTER)
    assert value == "printing" and probability > 0.8
    assert likeliest(site, text=PRINTER, filter={"queue": "billing"}) == (value, probability)

    site.add({"text": f"parking garage barrier is stuck {n}", "metadata": {"queue": "Parking"}} for n in "abcde")
    assert likeliest(site, text="the garage barrier is stuck")[0] == "Parking"
    assert likeliest(site, text=PRINTER)[0] == "printing"

    site.add(
        {**each, "metadata": {"queue": "devices"}} for each in tickets() if each["metadata"]["queue"] == "printing"
    )
    values = [each["value"] for each in site.similar(text=PRINTER, predict=["queue"])["predictions"]["queue"]]
    assert values[0] == "devices" and "printing" not in values


@pytest.mark.parametrize("trained", [False, True])
def test_a_value_comes_back_as_the_documents_hold_it(sqlite_site, trained):
    values = {"printing": "1.10", "network": 3, "accounts": True, "billing": "A long name. " * 8}
    sqlite_site.add({**each, "metadata": {"kind": values[each["metadata"]["queue"]]}} for each in tickets())
    if trained:
        sqlite_site.build(clusters=4, predict=["kind"])
    for each in tickets(4, seed=1):
        value, expected = likeliest(sqlite_site, "kind", text=each["text"])[0], values[each["metadata"]["queue"]]
        assert (value, type(value)) == (expected, type(expected))


def test_the_event_loop_predicts_and_leaves_slow_work_to_a_thread(sqlite_site):
    sqlite_site.add(tickets())
    sqlite_site.build(clusters=4, predict=["queue"])
    expected = sqlite_site.similar(text=PRINTER, predict=["queue"])["predictions"]
    sqlite_site.add([{"text": "one more"}])
    assert quickly(sqlite_site, text=PRINTER, predict=["queue"])["predictions"] == expected
    for slow in ({"collapse": True}, {"mode": "duplicate"}, {"half_life": 3}):
        assert quickly(sqlite_site, text=PRINTER, **slow) is None


def test_predicting_imports_no_library_for_learning(sqlite_site):
    sqlite_site.add(tickets())
    sqlite_site.build(clusters=4, predict=["queue"])
    command = [sys.executable, "-X", "importtime", "-m", "nearkin.cli", "similar", PRINTER, "--predict", "queue"]
    done = subprocess.run(
        [*command, "--mode", "duplicate"], env=sqlite_site.environment(), capture_output=True, text=True, check=True
    )
    assert "Predicted queue: printing" in done.stdout and "Duplicate probability: " in done.stdout
    assert "sklearn" not in done.stderr and "scipy.optimize" not in done.stderr


def test_an_unknown_key_is_refused_with_the_known_ones(server):
    response = server.http.post("/v1/collections/desk/similar", json={"text": "vpn", "predict": ["qeueu"]})
    assert (response.status_code, response.json()["code"]) == (422, "unknown_key")
    assert "number, queue" in response.json()["detail"]


@pytest.mark.parametrize("ranking", [{"mode": "duplicate"}, {"half_life": 7}, {"mode": "duplicate", "half_life": 7}])
def test_hits_near_the_date_come_first(sqlite_site, ranking):
    dates = {"old": "2024-01-01", "mid": "2025-01-01T10:00:00Z", "new": "2026-01-01", "asked": "2024-01-03"}
    sqlite_site.add({"id": id, "text": ROUTER, "date": when} for id, when in dates.items())
    assert ids(sqlite_site.similar(text=ROUTER, date="2025-01-02", **ranking))[0] == "mid"
    assert ids(sqlite_site.similar(id="asked", **ranking))[0] == "old"
    assert ids(sqlite_site.similar(id="asked", date="2026-01-01T08:00", **ranking))[0] == "new"
    (hit,) = sqlite_site.similar(id="asked", k=1, explain=True, **ranking)["hits"]
    assert sum(hit["explain"]["channels"].values()) == pytest.approx(hit["score"], abs=1e-4)
    assert ("duplicate_probability" in hit) == ("mode" in ranking)


def test_collapse_shows_the_answered_copy_and_keeps_versions_apart(sqlite_site):
    sqlite_site.add({"id": id, "text": f"{ROUTER} {ROUTER} on CentOS {id[0]}"} for id in ("7a", "7b", "7c", "8a"))
    sqlite_site.add([{"id": "7b", "text": f"{ROUTER} {ROUTER} on CentOS 7", "answer": "Replace the power supply 42."}])
    hits = sqlite_site.similar(text=ROUTER, collapse=True)["hits"]
    assert {hit["id"]: (hit["duplicates"], hit["duplicate_ids"]) for hit in hits} == {
        "7b": (2, ["7a", "7c"]),
        "8a": (0, []),
    }


@pytest.mark.parametrize("mode", ["related", "duplicate"])
def test_collapse_by_answer_gives_each_answer_once(sqlite_site, mode):
    given = {"a": (ROUTER, "Restart it."), "b": (ROUTER, "Replace it."), "c": ("The router is dead", "Restart it.")}
    given |= {"d": ("Where is the router", None), "e": ("A router for the lab, please", None)}
    sqlite_site.add({"id": id, "text": text, "answer": answer} for id, (text, answer) in given.items())
    hits = sqlite_site.similar(text=ROUTER, collapse="answer", mode=mode)["hits"]
    assert {hit["id"]: hit["duplicate_ids"] for hit in hits} == {"a": ["c"], "b": [], "d": [], "e": []}


def test_duplicates_are_listed_over_http_and_on_the_command_line(server, desk, name):
    copies = [{"id": id, "text": ROUTER, "date": f"2026-05-0{day}"} for id, day in (("a", 3), ("b", 1), ("c", 2))]
    server.http.post(f"{desk}/documents", json=copies)
    asked = {"min_probability": 0.9, "limit": 1}
    found = server.http.post(f"{desk}/duplicates", json=asked).json()
    assert ([(group["ids"], group["label"]) for group in found["groups"]], found["documents"]) == (
        [(["b", "c", "a"], ROUTER)],
        63,
    )
    assert server.site.json("duplicates", "-c", name, "--min-probability", 0.9, "--limit", 1) == found
    assert server.http.post(f"{desk}/duplicates", json={"filter": {"date": "2026-05-01"}}).json()["groups"] == []
    assert server.http.post(f"{desk}/duplicates").json()["total"] >= 1


def test_a_response_past_the_limit_is_refused_and_long_texts_do_not_count(site):
    site.add({"text": "printer jam", "answer": "\x01" * 4_000_000, "id": f"a{n}"} for n in range(3))
    site.add({"text": "scanner smudge " * 5000, "id": f"t{n}"} for n in range(3))
    assert ids(site.similar(text="scanner")) == ["t0", "t1", "t2"]
    assert len(site.similar(text="printer", k=2)["hits"]) == 2
    live = site.searchers.current(site.collection())
    for call in (
        lambda: site.similar(text="printer", k=3),
        lambda: similar.answer_batch(live, [{"text": "printer", "k": 1}] * 3),
    ):
        with pytest.raises(UsageError, match=f"{limits.MAX_RESPONSE_BYTES >> 20} MiB"):
            call()
