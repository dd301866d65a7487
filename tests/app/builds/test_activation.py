import gc
import json
import os
import shutil
from pathlib import Path

import pytest

from nearkin.builds import activation
from nearkin.builds.folders import BuildFolders
from nearkin.errors import ConflictError
from nearkin.jobs import reindexing
from nearkin.jobs.scheduler import Scheduler
from nearkin.operations.descriptions import build_list
from nearkin.store import collections, jobs
from nearkin_engine.errors import DamagedBuildError
from nearkin_engine.search import snapshot
from tests.harness.site import ids
from tests.harness.tickets import tickets


def flip_a_byte(folder):
    largest = max(filter(lambda path: path.is_file(), folder.rglob("*")), key=lambda path: path.stat().st_size)
    content = bytearray(largest.read_bytes())
    content[-1] ^= 1
    largest.unlink()
    largest.write_bytes(content)


def test_old_builds_are_pruned_but_never_while_in_use(sqlite_site):
    site = sqlite_site
    site.add(tickets())
    oldest = site.build()
    in_use = BuildFolders(site.settings).open(oldest)
    kept = [site.build() for _ in range(4)][1:]
    gc.collect()
    activation.sweep(site.database)
    assert [build.id for build in build_list(site.database, site.collection())] == kept[::-1]
    assert site.build_folders() == sorted([oldest, *kept])
    del in_use
    gc.collect()
    activation.sweep(site.database)
    assert site.build_folders() == sorted(kept)


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="reads Linux's /proc")
def test_a_small_build_takes_one_mapping_and_no_descriptor(sqlite_site):
    sqlite_site.add(tickets(12))
    build_id = sqlite_site.build()
    gc.collect()
    descriptors = len(os.listdir("/proc/self/fd"))
    builds = [BuildFolders(sqlite_site.settings).open(build_id) for _ in range(20)]
    assert len(os.listdir("/proc/self/fd")) <= descriptors
    assert Path("/proc/self/maps").read_text().count(build_id) == len(builds)


@pytest.mark.parametrize("harm", [flip_a_byte, shutil.rmtree])
def test_the_build_before_a_damaged_one_serves_with_every_change(site, harm):
    site.add(tickets())
    sound = site.build()
    site.add([{"id": "new", "text": "zorblax"}])
    damaged = site.build()
    harm(site.settings.data_dir / "builds" / damaged)
    found = site.similar(text="zorblax")
    assert (found["build"], ids(found)[0]) == (sound, "new")
    assert [bool(build.damage) for build in build_list(site.database, site.collection())] == [True, False]
    with pytest.raises(DamagedBuildError):
        activation.activate(site.database, site.collection(), damaged)
    assert site.build() == site.similar(text="zorblax")["build"]


def test_with_no_sound_build_words_alone_serve(sqlite_site):
    sqlite_site.add(tickets())
    flip_a_byte(sqlite_site.settings.data_dir / "builds" / sqlite_site.build())
    found = sqlite_site.similar(text="ref7x")
    assert (found["build"], ids(found)[0]) == (None, "T-7")


def rebuild_automatically(site):
    """Runs in this process the job that a server's scheduler queues."""
    Scheduler(site.database, {})._queue_rebuilds(set())
    (queued,) = jobs.unfinished(site.database)
    with jobs.claimed(site.database, queued.id) as job:
        return reindexing.run(site.database, job).id


def listed(site):
    return build_list(site.database, site.collection())


@pytest.mark.parametrize(("format", "loads"), [(1, True), (99, True), (1, False), (99, False)])
def test_another_format_is_outdated_answers_and_is_rebuilt_with_its_clusters(sqlite_site, format, loads):
    site = sqlite_site
    site.add(tickets())
    site.build(clusters=4)
    # Ids that clustering afresh would not give.
    site.build(clusters=1)
    old = site.build(clusters=4)
    for row in listed(site)[1:]:
        shutil.rmtree(site.settings.data_dir / "builds" / row.id)
    cluster = site.similar(id="T-1")["cluster"]["id"]
    collections.name_cluster(site.database, site.collection().id, cluster, "Print room")
    path = site.settings.data_dir / "builds" / old / "manifest.json"
    manifest = json.loads(path.read_text()) | {"format": format}
    del manifest["checksum"]
    if not loads:
        del manifest["files"]["model.json"]
        path.with_name("model.json").unlink()
    path.write_text(json.dumps(manifest))

    site.searchers.retain(set())
    found = site.similar(text="ref7x")
    assert (found["build"], ids(found)[0]) == (old if loads else None, "T-7")
    assert (listed(site)[0].outdated, listed(site)[0].damage) == (True, None)
    new = rebuild_automatically(site)
    assert (listed(site)[0].id, listed(site)[0].outdated, listed(site)[0].retrained) == (new, False, True)
    assert site.similar(id="T-1")["cluster"].items() >= {"id": cluster, "label": "Print room"}.items()


@pytest.fixture
def rolled_back(sqlite_site):
    """A good build that is active again, after two others."""
    sqlite_site.add(tickets())
    good = sqlite_site.build(clusters=4)
    sqlite_site.build(clusters=1)
    sqlite_site.build()
    activation.activate(sqlite_site.database, sqlite_site.collection(), good)
    return good


def test_a_rollback_cancels_the_reindexes_that_were_asked_for_before_it(site):
    def roll_back(stage, _):
        if stage == "check" and not site.collection().paused:
            jobs.enqueue(site.database, site.collection().id, {})
            activation.roll_back(site.database, site.collection())

    site.add(tickets())
    good = site.build()
    site.build()
    with pytest.raises(ConflictError, match="rollback"):
        site.build(progress=roll_back)
    assert (site.collection().build_id, site.collection().paused, jobs.unfinished(site.database)) == (good, True, [])


def test_only_a_build_that_succeeds_ends_the_pause_and_it_spares_the_good_one(sqlite_site, rolled_back):
    site = sqlite_site
    jobs.abandon(site.database, jobs.enqueue(site.database, site.collection().id, {}), "cancelled")
    assert site.collection().paused
    site.build(retrain=True)
    assert not site.collection().paused
    assert activation.roll_back(site.database, site.collection()).id == rolled_back


def test_going_forward_again_ends_the_pause_even_after_a_build_during_it(sqlite_site, rolled_back):
    site, left_behind = sqlite_site, listed(sqlite_site)[0].id
    site.add(tickets(600))
    rebuild_automatically(site)
    for build, paused in ((rolled_back, True), (left_behind, False)):
        activation.activate(site.database, site.collection(), build)
        assert site.collection().paused == paused


def test_during_a_pause_changes_are_indexed_under_the_restored_model(sqlite_site, rolled_back, monkeypatch):
    site = sqlite_site
    monkeypatch.setattr(snapshot, "MAX_PENDING", 10)
    before = site.similar(text="vpn ref0x", k=1)["hits"]
    for round in range(3):
        site.add([{"id": f"new-{n}", "text": f"printer jam zorblax{round}x{n}"} for n in range(500)])
        assert site.similar(text="printer")["stale"]
        latest = rebuild_automatically(site)
        found = site.similar(text=f"zorblax{round}x499")
        assert (found["build"], found["stale"], ids(found)[0]) == (latest, False, "new-499")
    assert site.collection().paused and site.similar(text="vpn ref0x", k=1)["hits"] == before
    assert activation.roll_back(site.database, site.collection()).id == rolled_back
