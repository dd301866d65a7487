"""Backups: one tar file with a snapshot of the database, always as SQLite, and the builds that it names."""

import hashlib
import io
import os
import shutil
import tarfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

import orjson

from nearkin.builds.folders import BuildFolders
from nearkin.errors import ServiceError
from nearkin.settings import Settings
from nearkin.store import builds, collections, snapshots
from nearkin.store.database import Database
from nearkin.store.outputs import output_file
from nearkin.store.scratch import scratch_folder
from nearkin.store.snapshots import Totals
from nearkin_engine.errors import DamagedBuildError
from nearkin_engine.numeric.parallel import map_ahead

FORMAT = 1
_BUFFER = 1 << 20
_INDEX = "backup.json"
_DATABASE = "nearkin.db"


def back_up(database: Database, target: Path) -> Totals:
    """Write a backup to `target`, and return how much it holds."""
    folders = BuildFolders(database.settings)
    paths: dict[str, Path] = {}
    with output_file(database.settings, target) as output, ExitStack() as stack:

        def keep_build(build_id: str) -> None:
            # A build whose folder is already lost must not cost the documents their backup.
            with suppress(DamagedBuildError):
                folder = stack.enter_context(folders.reading(build_id))
                for path in filter(Path.is_file, folder.rglob("*")):
                    paths[f"builds/{build_id}/{path.relative_to(folder)}"] = path

        with snapshots.snapshot(database, keep_build) as (copy, totals):
            checksums = dict(zip(paths, map_ahead(_checksum, paths.values()), strict=True))
            checksums[_DATABASE] = hashlib.file_digest(copy, "sha256").hexdigest()
            with tarfile.TarFile(fileobj=output, mode="w", dereference=True, copybufsize=_BUFFER) as archive:
                _add(archive, _INDEX, io.BytesIO(orjson.dumps({"format": FORMAT, "files": checksums})))
                _add(archive, _DATABASE, copy)
                for name, path in paths.items():
                    archive.add(path, name)
    return totals


def _add(archive: tarfile.TarFile, name: str, file: IO[bytes]) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode = file.seek(0, os.SEEK_END), 0o600
    file.seek(0)
    archive.addfile(member, file)


def left_in_qdrant(database: Database) -> list[str]:
    """The collections with a build whose rows are in Qdrant, which a backup does not copy."""
    every = collections.every(database)
    return [each.name for each in every if any(row.in_qdrant for row in builds.ready(database, each.id))]


def restore(settings: Settings, source: Path) -> Totals:
    """Fill an empty data folder and database from a backup. Nothing is stored unless the backup is whole."""
    with source.open("rb") as file, Database.open(settings) as database, scratch_folder(settings) as scratch:
        snapshots.require_empty(database)
        _unpack(file, scratch)
        folders = BuildFolders(settings)
        with Database.open(settings.within(scratch)) as saved:
            for unpacked in scratch.glob("builds/*"):
                # An interrupted restore may have left it.
                folders.remove(unpacked.name, force=True)
                with folders.writing(unpacked.name) as folder:
                    shutil.move(unpacked, folder)
            os.sync()
            return snapshots.restore(database, saved)


def _unpack(file: IO[bytes], folder: Path) -> None:
    def damaged(reason: str) -> ServiceError:
        return ServiceError(f"{file.name} is not a whole nearkin backup: {reason}. Nothing was restored.", "bad_backup")

    try:
        with tarfile.open(fileobj=file) as archive:
            first = archive.next()
            content = archive.extractfile(first) if first and first.name == _INDEX else None
            if content is None:
                raise damaged(f"it does not start with {_INDEX}")
            index: dict[str, Any] = orjson.loads(content.read())
            if index["format"] != FORMAT:
                raise damaged(f"its format is {index['format']}, and this release reads {FORMAT}")
            checksums = dict(index["files"])
            archive.extractall(folder, (member for member in archive if member.name in checksums), filter="data")
    except tarfile.TarError, EOFError, ValueError, KeyError, TypeError:
        raise damaged("it is cut short, or is some other kind of file") from None
    for name, checksum in checksums.items():
        if not (folder / name).is_file() or _checksum(folder / name) != checksum:
            raise damaged(f"{name} is missing or altered")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
