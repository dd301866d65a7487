import gc
import shutil

import pytest

from nearkin.builds import activation
from nearkin.builds.folders import BuildFolders
from nearkin.operations.descriptions import build_list
from nearkin_engine.errors import DamagedBuildError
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
