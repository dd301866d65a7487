import time

import pytest

from nearkin.builds import activation
from nearkin.operations import similar
from nearkin.schemas.similar import SimilarRequest
from nearkin.search import live
from nearkin.search.live import Head, LiveCollections
from nearkin_engine.search import snapshot
from tests.harness.site import ids
from tests.harness.tickets import tickets


@pytest.fixture
def built(site):
    site.add(tickets())
    site.build()
    return site


def if_ready(site):
    return site.searchers.if_ready(Head.of(site.collection()))


def test_only_a_few_small_changes_are_applied_on_the_event_loop(built):
    assert if_ready(built) is None
    built.similar(text="vpn")
    built.add([{"id": "short", "text": "zorblax"}])
    assert if_ready(built).change == built.collection().change
    for batch in ([{"id": "long", "text": "word " * 10_000}], tickets(20, seed=1)):
        built.add(batch)
        assert if_ready(built) is None
        built.similar(text="vpn")


@pytest.mark.parametrize(
    "query", [{"text": "epilogue"}, {"id": "book"}, {"text": "vpn", "exact": True}, {"text": "vpn", "k": 100}]
)
def test_slow_queries_are_left_to_a_thread(sqlite_site, query):
    sqlite_site.add([*tickets(4), {"id": "book", "text": "word " * 10_000 + "epilogue"}])
    current = sqlite_site.searchers.current(sqlite_site.collection())
    assert similar.answer_quickly(current, SimilarRequest(**query), 0.0) is None
    assert similar.answer_quickly(current, SimilarRequest(text="ref1x", k=1), 0.0)["hits"]


def test_a_hit_that_changes_between_search_and_read_is_searched_again(built):
    behind = built.searchers.current(built.collection())
    built.delete(["T-0"])
    built.add([{"id": "T-4", "text": "vpn ref4x", "metadata": {"queue": "moved"}}])
    request = SimilarRequest(text="vpn tunnel ref0x ref4x", filter={"queue": "network"})
    found = ids(similar.answer(behind, request, time.perf_counter()))
    assert len(found) == 10 and not {"T-0", "T-4"} & set(found)


def test_past_the_pending_limit_deletions_hold_while_additions_wait(built, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_PENDING", 10)
    built.add([{"id": f"new-{number}", "text": f"zorblax{number}x"} for number in range(500)])
    built.delete(["T-0"])
    built.add([{"id": "T-4", "text": "edited", "metadata": {"queue": "moved"}}])
    found = built.similar(text="ref0x ref4x zorblax499x", k=100)
    assert found["stale"] and not {"T-0", "new-499"} & set(ids(found))
    assert [hit["snippet"] for hit in found["hits"] if hit["id"] == "T-4"] == ["edited"]
    assert "T-4" not in ids(built.similar(text="ref4x", filter={"queue": "network"}))
    built.build()
    found = built.similar(text="zorblax499x")
    assert (found["stale"], ids(found)[0]) == (False, "new-499")


def test_a_large_build_loads_behind_the_old_one_but_a_rollback_is_immediate(built, monkeypatch):
    def serving():
        return searchers.current(built.collection()).build_id

    monkeypatch.setattr(live, "_SLOW_TO_LOAD", 10)
    searchers = LiveCollections(built.database, followed=True)
    first = serving()
    second = built.build()
    assert serving() == first
    searchers.follow(built.collection())
    assert serving() == second
    activation.roll_back(built.database, built.collection())
    assert serving() == first
