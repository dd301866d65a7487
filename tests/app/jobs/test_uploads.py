"""An upload stays on the machine that received it, for just as long as its job lasts."""

import os
import time
from contextlib import closing

import pytest

from nearkin import limits
from nearkin.errors import ConflictError
from nearkin.importing.request import UploadRequest
from nearkin.jobs import uploads
from nearkin.jobs.scheduler import Scheduler
from nearkin.operations import import_jobs as operations
from nearkin.operations import jobs
from nearkin.store import collections, import_jobs
from tests.harness.site import Site


def upload(site, body=b"id,text\n1,vpn\n"):
    with uploads.receiving(site.settings) as file:
        file.write(body)
        return operations.submit(site.database, "desk", UploadRequest(), file).id


def execute(site, job_id):
    operations.execute(site.database, import_jobs.find(site.database, job_id))
    return jobs.find(site.database, job_id)


def tick(site):
    runner = uploads.ImportRunner(site.database, site.environment())
    runner.tick()
    assert not runner.processes


def test_a_job_whose_process_died_fails_and_leaves_no_copy_of_the_file(site):
    job_id = upload(site)
    with import_jobs.claimed(site.database, job_id):
        tick(site)
        assert uploads.held(site.settings) == {job_id}
    working_copy = site.settings.folder("scratch") / "abandoned"
    working_copy.mkdir()
    tick(site)
    assert jobs.find(site.database, job_id).error == import_jobs.DIED
    assert not uploads.held(site.settings) and not working_copy.exists()


def test_a_cancelled_job_stores_nothing(site):
    job_id = upload(site)
    jobs.cancel(site.database, job_id)
    assert execute(site, job_id).status == "cancelled"
    tick(site)
    assert not uploads.held(site.settings) and not collections.every(site.database)


def test_removing_the_collection_ends_its_imports(site):
    site.add([])
    upload(site)
    collections.remove(site.database, site.collection())
    tick(site)
    assert not uploads.held(site.settings) and not collections.every(site.database)


def test_another_machine_leaves_a_job_alone_until_its_upload_is_lost(open_site, tmp_path, monkeypatch):
    with open_site("postgresql") as site, closing(Site(tmp_path, site.settings.database_url)) as other:
        job_id = upload(site)
        tick(other)
        assert jobs.find(site.database, job_id).status == "queued"
        later = time.time() + uploads.LOST_SECONDS + 1
        monkeypatch.setattr(time, "time", lambda: later)
        tick(other)
        assert "send the file again" in jobs.find(site.database, job_id).error
        tick(site)
        assert not os.listdir(site.settings.data_dir / "uploads")


def test_an_import_that_waited_undoes_nothing_that_arrived_after_it(site):
    first, second = upload(site, b"id,text\n1,old\n2,old\n"), upload(site, b"id,text\n1,new\n3,old\n")
    site.add([{"id": 2, "text": "new"}])
    execute(site, second)
    assert execute(site, first).result.spared == 2
    assert [each["text"] for each in site.stored().values()] == ["new", "new", "old"]


def test_only_large_uploads_are_refused_for_the_length_of_the_queue(sqlite_site, monkeypatch):
    monkeypatch.setattr(operations, "SMALL_BYTES", 100)
    monkeypatch.setattr(limits, "MAX_WAITING_JOBS", 2)
    large = b"id,text\n1," + b"word " * 100
    upload(sqlite_site), upload(sqlite_site, large), upload(sqlite_site, large), upload(sqlite_site)
    with pytest.raises(ConflictError, match="2 large imports"):
        upload(sqlite_site, large)
    assert len(uploads.held(sqlite_site.settings)) == 4


def test_an_account_is_forgotten_after_a_day(sqlite_site, monkeypatch):
    execute(sqlite_site, upload(sqlite_site))
    for hours, count in [(23, 1), (2, 0)]:
        monkeypatch.setattr(time, "time", lambda later=time.time() + hours * 3600: later)  # noqa: B008
        tick(sqlite_site)
        assert len(jobs.recent(sqlite_site.database)) == count


def test_an_automatic_build_waits_for_the_end_of_an_import(tmp_path):
    with closing(Site(tmp_path, rebuild_after=1, build_processes=0)) as site:
        site.add([{"text": "vpn"}])
        scheduler = Scheduler(site.database, site.environment())
        with import_jobs.claimed(site.database, upload(site)):
            scheduler.tick()
            assert jobs.recent(site.database, kind="build") == []
        scheduler.tick()
        assert jobs.recent(site.database, kind="build")[0].automatic
