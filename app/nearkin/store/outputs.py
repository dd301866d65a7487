"""Writing a file that a user names: a backup, a report or an export."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from nearkin.errors import ServiceError
from nearkin.settings import Settings
from nearkin.store import engines

_OWN_NAMES = ("builds", "cache", "cache.lock", "scratch", "uploads")
"""What nearkin keeps in a data folder, beside the database."""
_SQLITE_SUFFIXES = ("", "-wal", "-shm", "-journal", "-locks")


@contextmanager
def output_file(settings: Settings, target: Path) -> Iterator[IO[bytes]]:
    """A seekable binary file that becomes `target` if the block ends without an error.

    The file is readable by its owner alone. It has no name until it is whole, so a process that is killed leaves
    nothing behind, and `target` is either whole or untouched. A symbolic link is followed. The installation's own
    files are refused on entry, so enter the block before any long work.
    """
    place = Path(os.path.realpath(target))
    if is_own_file(settings, place):
        raise ServiceError(f"Cannot write {target}: it is one of nearkin's own files. Name another.", "bad_path")
    if not place.parent.is_dir() or place.is_dir():
        raise ServiceError(f"Cannot write {target}: name a file in a folder that exists.", "bad_path")
    try:
        # A pipe or a device, such as /dev/stdout, is written to and never replaced.
        is_stream = target.exists() and not target.is_file()
        with _nameless(settings.folder() if is_stream else place.parent) as file:
            yield file
            file.flush()
            if is_stream:
                with target.open("wb") as stream:
                    _copy(file, stream)
            else:
                _publish(file, place)
    except OSError as error:
        raise ServiceError(f"Cannot write {target}: {error.strerror or error}.", "write_failed") from None


def is_own_file(settings: Settings, place: Path) -> bool:
    """Whether a resolved path is, or is inside, the database, a build, a working folder or the build store."""
    own = [settings.data_dir / name for name in _OWN_NAMES]
    for database in filter(
        None, (settings.data_dir / "nearkin.db", engines.sqlite_file(engines.database_url(settings)))
    ):
        for name in (database, database.resolve()):
            own += [name.with_name(name.name + suffix) for suffix in _SQLITE_SUFFIXES]
    if settings.build_store and "://" not in settings.build_store:
        own.append(Path(settings.build_store))
    return any(_same(path, each) for path in (place, *place.parents) for each in own)


def _same(first: Path, second: Path) -> bool:
    """Files are compared by identity, which sees through links, bind mounts and a disk that ignores letter case."""
    with suppress(OSError):
        return first.samefile(second)
    with suppress(OSError):
        return first.name == second.name and first.parent.samefile(second.parent)
    return False


def _nameless(folder: Path) -> IO[bytes]:
    # tempfile's own O_TMPFILE files are opened with O_EXCL, which forbids ever giving them a name.
    with suppress(AttributeError, OSError):
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600), "w+b")
    return tempfile.TemporaryFile(dir=folder)


def _publish(file: IO[bytes], place: Path) -> None:
    partial = place.with_name(f".nearkin-{secrets.token_hex(8)}")
    try:
        os.fsync(file.fileno())
        try:
            os.link(f"/proc/self/fd/{file.fileno()}", partial, follow_symlinks=True)
        except OSError:
            # macOS and network file systems cannot name an open file.
            with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as named:
                _copy(file, named)
                os.fsync(named.fileno())
        partial.replace(place)
    finally:
        partial.unlink(missing_ok=True)


def _copy(file: IO[bytes], destination: IO[bytes]) -> None:
    file.seek(0)
    shutil.copyfileobj(file, destination)
    destination.flush()
