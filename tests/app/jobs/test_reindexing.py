from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from nearkin.errors import ConflictError
from nearkin.jobs import reindexing
from nearkin.store import collections, jobs
from nearkin_engine.errors import NearkinError
from tests.harness.site import ids
from tests.harness.tickets import tickets


def at(wanted, action):
    """A progress callback that acts once, on reaching a stage."""
    pending = [action]
    return lambda stage, _: stage == wanted and pending and pending.pop()()


def last_job(site):
    return jobs.recent(site.database, [site.collection().id])[0]


@pytest.mark.parametrize("stage", ["analyse", "encode", "check"])
def test_writes_during_a_build_are_kept_and_deletions_hold(site, stage):
    def write():
        site.delete(["T-0"])
        site.add([{"id": "T-4", "text": "zorblax"}, {"id": "new", "text": "quuxly"}])

    site.add(tickets())
    build = site.build(progress=at(stage, write))
    found = site.similar(text="vpn tunnel ref0x ref4x", k=100)
    assert found["build"] == build and "T-0" not in ids(found) and "T-4" not in ids(found)[:10]
    assert [ids(site.similar(text=word))[0] for word in ("zorblax", "quuxly")] == ["T-4", "new"]


@pytest.mark.parametrize("stage", ["analyse", "check"])
def test_a_cancelled_job_activates_nothing_and_leaves_no_folder(site, stage):
    site.add(tickets())
    with pytest.raises(ConflictError, match="cancelled"):
        site.build(progress=at(stage, lambda: jobs.abandon(site.database, last_job(site), "cancelled")))
    assert (last_job(site).status, site.collection().build_id, site.build_folders()) == ("cancelled", None, [])


def test_removing_the_collection_stops_its_job(site):
    site.add(tickets())
    with pytest.raises(NearkinError):
        site.build(progress=at("train", lambda: collections.remove(site.database, site.collection())))
    assert site.build_folders() == site.database.rows("SELECT id FROM builds") == []


def test_the_next_job_waits_for_the_running_one(site):
    site.add(tickets())
    waiting = Event()
    with ThreadPoolExecutor(1) as pool:
        later = []

        def start_another():
            later.append(pool.submit(site.build, progress=at(reindexing.WAITING, waiting.set)))
            assert waiting.wait(60)

        site.build(progress=at("train", start_another))
        assert later[0].result() == site.collection().build_id
    second, first = jobs.recent(site.database, [site.collection().id])
    assert first.finished_at <= second.started_at


def test_options_are_remembered_only_from_a_build_that_succeeded(sqlite_site):
    site = sqlite_site
    site.add(tickets())
    site.build(clusters=3)
    with pytest.raises(NearkinError, match="mystem"):
        site.build(normalizer="mystem", mystem_binary="/bin/false")
    assert (last_job(site).status, site.collection().failures) == ("failed", 1)
    assert "mystem" in last_job(site).error
    site.build(seed=1)
    assert (site.collection().build_options, site.collection().failures) == ('{"clusters":3,"seed":1}', 0)


def test_a_retired_cluster_id_is_not_reused_after_a_rollback(sqlite_site):
    def cluster_ids():
        return {cluster.id for cluster in site.searchers.current(site.collection()).searcher.clusters()}

    site = sqlite_site
    site.add(tickets())
    site.build(clusters=2)
    first = cluster_ids()
    site.build(clusters=4)
    retired = cluster_ids() - first
    site.run("rollback")
    site.build(clusters=4)
    assert retired and not retired & cluster_ids()
