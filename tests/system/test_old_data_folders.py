import json
import tarfile
from pathlib import Path

import pytest

from nearkin.builds import activation
from nearkin.store import builds, keys
from nearkin.store.schema import REVISION
from tests.harness.site import ids
from tests.harness.tickets import tickets

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_the_current_format_has_a_fixture(sqlite_site):
    sqlite_site.add(tickets(3))
    sqlite_site.build()
    build_format = builds.ready(sqlite_site.database, sqlite_site.collection().id)[0].facts["format"]
    assert (FIXTURES / f"data-folder-{REVISION}-{build_format}.tar.xz").exists(), "see fixtures/make_data_folder.py"


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("data-folder-*.tar.xz")), ids=lambda path: path.name)
def test_a_kept_data_folder_opens_answers_the_same_and_rebuilds(sqlite_site, fixture):
    site = sqlite_site
    with tarfile.open(fixture) as archive:
        archive.extractall(site.folder, filter="data")
    expected = json.loads((site.folder / "expected.json").read_text())
    assert site.stored() == expected["documents"]
    assert keys.find(site.database, expected["key"].encode()).sees("desk")
    for answer in expected["answers"]:
        found, before = site.similar(**answer["query"]), answer["response"]
        assert (ids(found), found["build"], found["cluster"]) == (ids(before), before["build"], before["cluster"])
        assert [hit["score"] for hit in found["hits"]] == pytest.approx(
            [hit["score"] for hit in before["hits"]], abs=1e-3
        )
    assert activation.roll_back(site.database, site.collection()).id == site.similar(id="T-1")["build"]
    site.build()
    assert site.similar(id="T-1")["cluster"]["label"] == "Print room"
