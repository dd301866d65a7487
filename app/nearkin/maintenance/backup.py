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
from sqlalchemy import Connection, delete, func, select

from nearkin.builds.folders import BuildFolders
from nearkin.errors import ConflictError, ServiceError
from nearkin.settings import Settings
from nearkin.store import builds, collections, schema
from nearkin.store.database import Database
from nearkin.store.outputs import output_file
from nearkin.store.scratch import scratch_folder
from nearkin.store.statements import insert_rows
from nearkin_engine.errors import DamagedBuildError
from nearkin_engine.numeric.parallel import map_ahead

FORMAT = 1
_BUFFER = 1 << 20
_INDEX = "backup.json"
_DATABASE = "nearkin.db"


def back_up(database: Database, target: Path) -> dict[str, int]:
    """Write a backup to `target`, and return how much it holds."""
    folders = BuildFolders(database.settings)
    with ExitStack() as stack:
        output = stack.enter_context(output_file(database.settings, target))
        scratch = database.settings.within(stack.enter_context(scratch_folder(database.settings)))
        with Database.open(scratch) as copy, database.read() as source:
            files = {_DATABASE: scratch.data_dir / _DATABASE}
            for build_id in source.scalars(select(schema.builds.c.id).where(schema.builds.c.state == "ready")).all():
                # A build whose folder is already lost must not cost the documents their backup.
                with suppress(DamagedBuildError):
                    folder = stack.enter_context(folders.reading(build_id))
                    for path in filter(Path.is_file, folder.rglob("*")):
                        files[f"builds/{build_id}/{path.relative_to(folder)}"] = path
            with copy.fill() as destination:
                totals = _copy(source, destination)
        index = orjson.dumps({"format": FORMAT, "files": _checksums(files)})
        with tarfile.TarFile(fileobj=output, mode="w", dereference=True, copybufsize=_BUFFER) as archive:
            member = tarfile.TarInfo(_INDEX)
            member.size = len(index)
            archive.addfile(member, io.BytesIO(index))
            for name, path in files.items():
                archive.add(path, name)
    return totals


def left_in_qdrant(database: Database) -> list[str]:
    """The collections with a build whose rows are in Qdrant, which a backup does not copy."""
    every = collections.every(database)
    return [each.name for each in every if any(row.in_qdrant for row in builds.ready(database, each.id))]


def restore(settings: Settings, source: Path) -> dict[str, int]:
    """Fill an empty data folder and database from a backup. Nothing is stored unless the backup is whole."""
    with source.open("rb") as file, Database.open(settings) as database, scratch_folder(settings) as scratch:
        with database.read() as connection:
            _require_empty(connection, settings)
        _unpack(file, scratch)
        folders = BuildFolders(settings)
        with Database.open(settings.within(scratch)) as copy, copy.read() as saved:
            for unpacked in scratch.glob("builds/*"):
                # An interrupted restore may have left it.
                folders.remove(unpacked.name, force=True)
                with folders.writing(unpacked.name) as folder:
                    shutil.move(unpacked, folder)
            os.sync()
            with database.write() as connection:
                _require_empty(connection, settings)
                return _copy(saved, connection)


def _copy(source: Connection, destination: Connection) -> dict[str, int]:
    """Copy every table, less the work in progress, which no process would finish."""
    kept = {
        schema.builds: schema.builds.c.state == "ready",
        schema.jobs: schema.jobs.c.finished_at.is_not(None),
        schema.documents: schema.documents.c.collection_id.in_(select(schema.collections.c.id)),
    }
    destination.execute(delete(schema.counters))
    for table in schema.metadata.sorted_tables:
        statement = select(table).where(kept[table]) if table in kept else select(table)
        for rows in source.execute(statement.execution_options(yield_per=200)).partitions():
            insert_rows(destination, table, [tuple(row) for row in rows])
    return _totals(destination)


def _totals(connection: Connection) -> dict[str, int]:
    tables = {"collections": schema.collections, "documents": schema.documents}
    tables |= {"builds": schema.builds, "keys": schema.api_keys}
    return {name: connection.scalar(select(func.count()).select_from(table)) or 0 for name, table in tables.items()}


def _require_empty(connection: Connection, settings: Settings) -> None:
    # A server that has seen a collection here would take a restored one with the same number for it.
    if any(_totals(connection).values()) or connection.scalar(select(func.max(schema.counters.c.value))):
        place = "The database" if settings.database_url else str(settings.data_dir)
        raise ConflictError(
            f"{place} is already in use, and a restore never overwrites. Point NEARKIN_DATA_DIR at an empty folder, "
            "and NEARKIN_DATABASE_URL, if it is set, at an empty database.",
            "not_empty",
        )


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


def _checksums(files: dict[str, Path]) -> dict[str, str]:
    return dict(zip(files, map_ahead(_checksum, files.values()), strict=True))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
