import os
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from nearkin.jobs import reindexing
from nearkin.maintenance.purge import compact, purge
from nearkin.store.statements import execute
from tests.harness.site import ids
from tests.harness.tickets import tickets

SECRET = "zorblaxian"


def files_that_hold(site, word):
    paths = filter(lambda path: path.is_file(), site.settings.data_dir.rglob("*"))
    return [path.name for path in paths if word.encode() in path.read_bytes()]


def test_purge_leaves_no_trace_of_a_deleted_document_and_it_stays_deleted(site):
    erased = [{"id": f"{SECRET}{n}", "text": f"vpn {SECRET}", "metadata": {SECRET: SECRET}} for n in range(3)]
    export = site.file(tickets() + erased)
    os.utime(export, (time.time() - 3600,) * 2)
    site.add(tickets() + erased)
    site.build()
    site.delete([document["id"] for document in erased])
    site.build()
    assert site.similar(text="vpn")["hits"] and files_that_hold(site, SECRET)

    build = site.json("purge")["build"]
    assert files_that_hold(site, SECRET) == []
    assert site.database.rows("SELECT id FROM tombstones") == [(None,)] * 3
    assert site.json("collections", "show", "desk")["metadata_keys"] == ["number", "queue"]
    assert site.build_folders() == [build] == [site.similar(text="vpn")["build"]]
    assert ids(site.similar(text="ref7x"))[0] == "T-7"
    assert site.json("index", export, "--no-build")["spared"] == 3


def test_purging_an_emptied_collection_leaves_it_no_build(sqlite_site):
    site = sqlite_site
    site.add([{"id": "a", "text": SECRET}])
    site.build()
    site.delete(["a"])
    assert site.json("purge")["build"] is None
    assert files_that_hold(site, SECRET) == site.build_folders() == site.similar(text=SECRET)["hits"] == []


@pytest.mark.parametrize("survivors", [0, 30])
def test_a_build_that_runs_during_a_purge_keeps_no_deleted_document(sqlite_site, survivors):
    site, waiting, purging = sqlite_site, Event(), []
    site.add([*tickets(survivors), {"id": SECRET, "text": f"vpn {SECRET}"}])

    def run_purge():
        try:
            purge(site.database, site.collection(), lambda stage, _: stage == reindexing.WAITING and waiting.set())
            compact(site.database)
        finally:
            waiting.set()

    def delete_and_purge(stage, _):
        if stage == "check" and not purging:
            site.delete([SECRET])
            purging.append(pool.submit(run_purge))
            assert waiting.wait(60)

    with ThreadPoolExecutor(1) as pool:
        site.build(progress=delete_and_purge)
        purging[0].result()
    assert files_that_hold(site, SECRET) == [] and len(site.build_folders()) == bool(survivors)


@pytest.mark.parametrize("survivors", [0, 30])
def test_postgresql_statistics_quote_no_purged_document(open_site, survivors):
    def statistics():
        return str(site.database.rows("SELECT s::text FROM pg_stats s WHERE schemaname = 'public'"))

    with open_site("postgresql") as site:
        erased = [{"id": f"{SECRET}{n}", "text": SECRET, "metadata": {f"{SECRET}{n}": 1}} for n in range(5)]
        site.add(tickets(survivors) + erased)
        site.delete([document["id"] for document in erased[:2]])
        with site.database.write() as connection:
            execute(connection, "ANALYZE")
        site.delete([document["id"] for document in erased[2:]])
        assert SECRET in statistics()
        purge(site.database, site.collection(), lambda *_: None)
        compact(site.database)
        assert SECRET not in statistics() and len(site.stored()) == survivors
