import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from nearkin.errors import ServiceError
from nearkin.settings import Settings
from nearkin.store.outputs import output_file


@pytest.fixture
def settings(tmp_path):
    settings = Settings(data_dir=tmp_path / "data", build_store=str(tmp_path / "store"))
    for name in ("data/nearkin.db", "data/builds/one/manifest.json", "store/one/manifest.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("own")
    (tmp_path / "out").mkdir()
    return settings


def write(settings, target):
    with output_file(settings, target) as file:
        file.write(b"new")


@pytest.mark.parametrize(
    "name",
    [
        *("data/nearkin.db", "data/nearkin.db-wal", "data/nearkin.db-shm", "data/cache", "store/one/manifest.json"),
        *("data/builds/one/manifest.json", "data/builds/one/new", "out/../data/nearkin.db"),
        *("symbolic", "hard", "dangling", "folder/nearkin.db"),
    ],
)
def test_the_installations_files_are_refused_by_any_name(settings, tmp_path, name):
    (tmp_path / "symbolic").symlink_to("data/nearkin.db")
    (tmp_path / "hard").hardlink_to(tmp_path / "data/nearkin.db")
    (tmp_path / "dangling").symlink_to("data/nearkin.db-wal")
    (tmp_path / "folder").symlink_to("data")
    with pytest.raises(ServiceError, match="own files"):
        write(settings, tmp_path / name)


def test_a_database_outside_the_data_folder_is_refused(tmp_path):
    settings = Settings(data_dir=tmp_path / "data", database_url=f"sqlite:///{tmp_path}/desk.db")
    with pytest.raises(ServiceError, match="own files"):
        write(settings, tmp_path / "desk.db")


@pytest.mark.parametrize("nameless_files", [True, False])
@pytest.mark.parametrize("name", ["out/report.html", "data/backup.tar"])
def test_an_output_is_private_and_replaces_the_earlier_one(settings, tmp_path, monkeypatch, name, nameless_files):
    if not nameless_files:
        # As on a kernel that does not know the flag.
        monkeypatch.setattr(os, "O_TMPFILE", os.O_DIRECTORY, raising=False)
    target = tmp_path / name
    target.write_text("old")
    before = set(target.parent.iterdir())
    write(settings, target)
    assert (target.read_text(), target.stat().st_mode & 0o777, set(target.parent.iterdir())) == ("new", 0o600, before)


def test_a_pipe_is_written_to_and_stays_a_pipe(settings, tmp_path):
    os.mkfifo(pipe := tmp_path / "out/pipe")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        write(settings, pipe)
    assert received.result() == b"new" and pipe.is_fifo()


def test_a_killed_writer_leaves_the_earlier_file_and_nothing_else(settings, tmp_path):
    (target := tmp_path / "out/backup.tar").write_text("old")
    script = (
        "import os, pathlib, sys; from nearkin.settings import Settings; from nearkin.store import outputs\n"
        "with outputs.output_file(Settings(data_dir=sys.argv[1]), pathlib.Path(sys.argv[2])) as file:\n"
        "    file.write(bytes(100_000)); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script, settings.data_dir, target]).returncode == -signal.SIGKILL
    assert [(path.name, path.read_text()) for path in target.parent.iterdir()] == [("backup.tar", "old")]
