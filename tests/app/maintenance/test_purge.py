import os
import time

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
