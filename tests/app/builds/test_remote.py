"""Machines that share a folder as their build store, and builds in Qdrant. tests/system/test_replicas.py has S3."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from nearkin.api.follower import Follower
from nearkin.builds import activation
from nearkin.errors import ConflictError
from nearkin.maintenance import backup, purge
from nearkin.operations.descriptions import build_list
from nearkin.search.live import Head
from nearkin.store import collections
from nearkin_engine.errors import InvalidOptionError, UnavailableError
from nearkin_engine.qdrant.connection import reaching
from tests.harness.machine import free_port
from tests.harness.site import Site, ids
from tests.harness.tickets import tickets


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def machine(tmp_path, store):
    """`machine(name)` has a data folder of its own, and by default the test's one database and store."""
    with ExitStack() as stack:

        def made(name, database="shared", **settings):
            site = Site(tmp_path / name, f"sqlite:///{tmp_path / database}.db")
            # Unchecked, since no user may set Qdrant's local mode.
            site.settings = site.settings.model_copy(update={"build_store": str(store), "keep_builds": 2, **settings})
            return stack.enter_context(closing(site))

        yield made


@pytest.fixture
def builder(machine):
    site = machine("builder")
    site.add(tickets(24))
    return site


def stored(store):
    return sorted(folder.name for folder in store.iterdir() if folder.is_dir())


def spoil(folder):
    (folder / "rows.arrays").unlink()
    (folder / "rows.arrays").write_bytes(b"spoilt")


def test_a_damaged_copy_is_fetched_again_and_a_damaged_original_is_passed_over(machine, builder, store):
    older, newer = builder.build(), builder.build()
    spoil(builder.settings.data_dir / "cache" / newer)
    assert builder.similar(text="ref7x")["build"] == newer
    spoil(store / newer)
    replica = machine("replica")
    assert [replica.similar(text="ref7x")["build"]] == replica.build_folders() == [older]
    assert "checksum" in build_list(replica.database, replica.collection())[0].damage


def test_a_folder_that_is_not_mounted_is_no_damage_and_is_swept_later(machine, builder, store):
    build = builder.build()
    away = store.rename(store.with_name("away"))
    store.mkdir()
    with pytest.raises(UnavailableError, match="running or mounted"):
        machine("replica").similar(text="vpn")
    follower = Follower(machine("replica").database)
    assert not follower._follow() and not follower.ready
    assert build_list(builder.database, builder.collection())[0].damage is None
    collections.remove(builder.database, builder.collection())
    assert not activation.sweep(builder.database)
    with pytest.raises(UnavailableError):
        purge.compact(builder.database)
    away.rename(store)
    assert stored(store) == [build] and activation.sweep(builder.database) and stored(store) == []


def test_a_collection_moves_into_a_store_and_survives_its_loss(machine, builder, store):
    machine("builder", build_store=None).build()
    shared = builder.build()
    assert stored(store) == [shared] and not build_list(builder.database, builder.collection())[0].retrained
    shutil.rmtree(store)
    assert machine("other").build() == machine("replica").similar(text="ref7x")["build"]


def test_purge_reaches_the_store_and_other_machines(machine, builder, store, tmp_path):
    builder.add([{"id": "secret", "text": "vpn zorblaxian"}])
    builder.build()
    replica = machine("replica")
    assert ids(replica.similar(text="zorblaxian"))[0] == "secret"
    builder.delete(["secret"])
    build = purge.purge(builder.database, builder.collection(), lambda *_: None)
    purge.compact(builder.database)
    assert replica.similar(text="vpn")["build"] == build.id
    activation.sweep(replica.database)
    assert stored(store) == replica.build_folders() == [build.id]
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"zorblaxian" in path.read_bytes()]


def test_a_collection_removed_while_its_build_is_stored_leaves_nothing(machine, builder, store):
    other = machine("other")

    def remove(stage, done):
        if stored(store) and collections.find(other.database, "desk"):
            collections.remove(other.database, other.collection())
            activation.sweep(other.database)

    with pytest.raises(ConflictError):
        builder.build(progress=remove)
    assert stored(store) == builder.build_folders() == []


def test_a_backup_from_an_empty_disk_is_whole_and_a_restore_fills_a_new_store(machine, builder, tmp_path):
    builds = sorted([builder.build(), builder.build()])
    backup.back_up(machine("empty").database, tmp_path / "backup.tar")
    elsewhere = {"database": "new", "build_store": str(tmp_path / "new-store")}
    backup.restore(machine("restorer", **elsewhere).settings, tmp_path / "backup.tar")
    assert stored(tmp_path / "new-store") == builds
    ours, theirs = (site.similar(text="ref7x") for site in (builder, machine("replica", **elsewhere)))
    assert (ours["build"], ours["hits"]) == (theirs["build"], theirs["hits"])


@pytest.mark.filterwarnings("ignore:.*(local Qdrant|Local mode)")
def test_builds_in_qdrant_roll_back_and_are_pruned_and_removed(machine, builder, monkeypatch):
    def in_qdrant():
        with reaching(site.settings.engines.qdrant) as client:
            return [build for build in made if client.collection_exists(f"nearkin-{build}")]

    with pytest.raises(InvalidOptionError, match="NEARKIN_QDRANT_URL"):
        builder.build(ann="qdrant")
    monkeypatch.setattr("nearkin.store.corpus._MOST_NUMBERS_HELD", 0)
    server = {
        "qdrant_url": os.environ.get("NEARKIN_TEST_QDRANT_URL", ":memory:"),
        "qdrant_api_key": os.environ.get("NEARKIN_TEST_QDRANT_API_KEY"),
    }
    site, replica = machine("builder", **server), machine("replica", **server)
    made = [site.build(ann="qdrant"), site.build()]
    site.delete(["T-3"])
    site.add([{"id": "new", "text": "ref3x", "metadata": {"queue": "billing"}}])
    made.append(site.build())
    assert in_qdrant() == made[1:] and backup.left_in_qdrant(site.database) == ["desk"]
    activation.roll_back(site.database, site.collection())
    found = replica.similar(text="ref3x invoice", filter={"queue": "billing", "date": {"not": "2026-01-08"}})
    assert (found["build"], ids(found)[0]) == (made[1], "new")
    assert set(ids(found)) == {"new", "T-11", "T-15", "T-19", "T-23"}
    assert replica.searchers.if_ready(Head.of(site.collection())) is None, "it must not wait on the event loop"
    collections.remove(site.database, site.collection())
    away = machine("away", qdrant_url=f"http://127.0.0.1:{free_port()}")
    assert not activation.sweep(away.database) and in_qdrant() == made[1:]
    assert activation.sweep(site.database) and in_qdrant() == []


def test_an_unreachable_qdrant_gets_one_line_and_can_be_given_up(sqlite_site, capfd):
    sqlite_site.add(tickets(4))
    failed = sqlite_site.run("index", "--ann", "qdrant", status=1, qdrant_url=f"http://127.0.0.1:{free_port()}")
    assert [line[:30] for line in failed.stderr.splitlines()[2:]] == ["Error: Qdrant is not available"]
    purge.compact(sqlite_site.database)
    assert "If that Qdrant still runs, delete nearkin-" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("setting", "value", "library", "extra"),
    [
        ("build_store", "store", "obstore", "s3"),
        ("dask_scheduler", "tcp://127.0.0.1:{}", "distributed", "dask"),
        ("qdrant_url", "http://127.0.0.1:{}", "qdrant_client", "qdrant"),
    ],
)
def test_a_missing_extra_gets_one_line(sqlite_site, setting, value, library, extra):
    without = f"import sys; sys.modules[{library!r}] = None; from nearkin.cli import main; main()"
    environment = sqlite_site.environment(**{setting: value.format(free_port())})
    done = subprocess.run([sys.executable, "-c", without, "worker"], env=environment, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and f"NEARKIN_{setting.upper()}" in line and f"pip install '.[{extra}]'" in line


def test_a_store_of_another_kind_is_refused(sqlite_site):
    assert "s3://BUCKET" in sqlite_site.run("worker", status=2, build_store="ftp://127.0.0.1/builds").stderr


def test_a_bucket_with_no_keys_is_refused(sqlite_site):
    settings = {"build_store": "s3://builds", "s3_endpoint": f"http://127.0.0.1:{free_port()}"}
    assert "NEARKIN_S3_ACCESS_KEY_ID" in sqlite_site.run("worker", status=2, **settings).stderr
