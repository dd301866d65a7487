import signal
import subprocess
import sys

import pytest

from nearkin.errors import ConflictError, ServiceError
from nearkin.maintenance.backup import back_up, restore
from nearkin.store import collections, jobs
from tests.harness.tickets import tickets


@pytest.fixture(scope="module")
def saved(open_site):
    with open_site() as site:
        site.add(tickets())
        site.build()
        jobs.enqueue(site.database, site.collection().id, {})
        back_up(site.database, site.folder / "backup.tar")
        yield site


def test_a_backup_restores_into_either_database_without_its_unfinished_jobs(saved, site):
    totals = restore(site.settings, saved.folder / "backup.tar")
    assert totals == {"collections": 1, "documents": 60, "builds": 1, "keys": 0}
    assert site.stored() == saved.stored() and jobs.unfinished(site.database) == []
    site.add(tickets(1), "later")
    assert site.collection("later").id > site.collection().id


def test_a_backup_is_readable_by_its_owner_only(saved):
    assert (saved.folder / "backup.tar").stat().st_mode & 0o077 == 0


def test_a_backup_never_replaces_the_database(saved):
    with pytest.raises(ServiceError, match="own files"):
        back_up(saved.database, saved.settings.data_dir / "nearkin.db")
    assert (saved.settings.data_dir / "nearkin.db").read_bytes().startswith(b"SQLite format 3")


@pytest.mark.parametrize("step", ["snapshots._totals", "backup._add"])
def test_a_killed_backup_leaves_no_file(saved, step):
    def files():
        return {path for path in saved.folder.rglob("*") if path.is_file()}

    script = (
        "import os, pathlib, sys; from nearkin.maintenance import backup; from nearkin.store import snapshots;"
        f"from nearkin.settings import Settings; {step} = lambda *_: os.kill(os.getpid(), 9);"
        "backup.back_up(backup.Database.open(Settings()), pathlib.Path(sys.argv[1]))"
    )
    before = files()
    done = subprocess.run([sys.executable, "-c", script, saved.folder / "killed.tar"], env=saved.environment())
    assert done.returncode == -signal.SIGKILL and files() == before


def test_a_restore_never_overwrites(saved, site):
    site.add(tickets(1))
    with pytest.raises(ConflictError, match="never overwrites"):
        restore(site.settings, saved.folder / "backup.tar")
    assert len(site.stored()) == 1


@pytest.mark.parametrize(
    "harm",
    [
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole.replace(b"ref7x", b"ref7y"),
        lambda _: b"notes",
        lambda _: b"",
    ],
    ids=["cut", "altered", "foreign", "empty"],
)
def test_a_damaged_backup_restores_nothing(saved, sqlite_site, harm):
    damaged = sqlite_site.folder / "damaged.tar"
    damaged.write_bytes(harm((saved.folder / "backup.tar").read_bytes()))
    with pytest.raises(ServiceError, match="not a whole nearkin backup"):
        restore(sqlite_site.settings, damaged)
    assert collections.every(sqlite_site.database) == sqlite_site.build_folders() == []
