"""Each released format's data folder and backup, as that release wrote them. See fixtures/make_data_folder.py."""

import json
import tarfile
from pathlib import Path

import pytest

from nearkin.builds import activation
from nearkin.maintenance.backup import restore
from nearkin.store import keys
from tests.harness.site import ids

FIXTURES = [
    pytest.param(path, id=path.name) for path in sorted(Path(__file__).parents[1].glob("fixtures/data-folder-*.tar.xz"))
]


def unpack(fixture, folder):
    with tarfile.open(fixture) as archive:
        archive.extractall(folder, filter="data")
    return json.loads((folder / "expected.json").read_text())


def check_whole(site, expected):
    assert site.stored() == expected["documents"]
    assert keys.find(site.database, expected["key"].encode()).sees("desk")
    for answer in expected["answers"]:
        found, before = site.similar(**answer["query"]), answer["response"]
        assert (found["build"], found["cluster"]["id"]) == (before["build"], before["cluster"]["id"])
        # A later release may weigh a query otherwise, but finds the same best match.
        assert ids(before)[0] in ids(found) and len(ids(found)) == len(ids(before))
    named = site.similar(id="T-1")["cluster"]
    assert named["label"] == "Print room"
    assert activation.roll_back(site.database, site.collection()).id == site.similar(id="T-1")["build"]
    site.build()
    rebuilt = site.similar(id="T-1")["cluster"]
    assert (rebuilt["id"], rebuilt["label"]) == (named["id"], "Print room")


@pytest.mark.parametrize("fixture", FIXTURES)
def test_a_released_data_folder_opens_whole_and_rebuilds(sqlite_site, fixture):
    check_whole(sqlite_site, unpack(fixture, sqlite_site.folder))


@pytest.mark.parametrize("fixture", FIXTURES)
def test_a_released_backup_is_restored_whole_and_rebuilds(site, fixture, tmp_path):
    expected = unpack(fixture, tmp_path)
    restore(site.settings, tmp_path / "backup.tar")
    check_whole(site, expected)
