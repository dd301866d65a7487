"""Copying a whole database, of either kind, to and from the SQLite file that a backup holds."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader

from sqlalchemy import Connection, delete, func, select

from nearkin.errors import ConflictError
from nearkin.store import schema
from nearkin.store.database import Database
from nearkin.store.scratch import scratch_folder
from nearkin.store.statements import execute, insert_rows

Totals = dict[str, int]
"""The numbers of collections, documents, builds and keys."""


@contextmanager
def snapshot(database: Database, keep_build: Callable[[str], None]) -> Iterator[tuple[BufferedReader, Totals]]:
    """A consistent copy as an open SQLite file. `keep_build` gets each of its builds' ids before the long copying.

    The file loses its name while it is still empty, so a process that is killed leaves no documents behind.
    """
    with ExitStack() as stack:
        with ExitStack() as copying:
            with scratch_folder(database.settings) as folder:
                copy = copying.enter_context(Database.open(database.settings.within(folder)))
                destination = copying.enter_context(copy.fill())
                file = stack.enter_context((folder / "nearkin.db").open("rb"))
            with database.read() as source:
                for build_id in execute(source, "SELECT id FROM builds WHERE state = 'ready'").scalars().all():
                    keep_build(build_id)
                totals = _copy(source, destination)
        yield file, totals


def restore(database: Database, saved: Database) -> Totals:
    """Fill an empty database from a snapshot, in one transaction."""
    with saved.read() as source, database.write() as destination:
        _require_empty(database, destination)
        return _copy(source, destination)


def require_empty(database: Database) -> None:
    with database.read() as connection:
        _require_empty(database, connection)


def _copy(source: Connection, destination: Connection) -> Totals:
    """Copy every table, less the work in progress, which no process would finish, and the accounts of imports."""
    kept = {
        schema.builds: schema.builds.c.state == "ready",
        schema.jobs: schema.jobs.c.finished_at.is_not(None),
        schema.documents: schema.documents.c.collection_id.in_(select(schema.collections.c.id)),
    }
    destination.execute(delete(schema.counters))
    for table in schema.metadata.sorted_tables:
        if table is not schema.import_jobs:
            statement = select(table).where(kept[table]) if table in kept else select(table)
            for rows in source.execute(statement.execution_options(yield_per=200)).partitions():
                insert_rows(destination, table, [tuple(row) for row in rows])
    return _totals(destination)


def _totals(connection: Connection) -> Totals:
    tables = {"collections": schema.collections, "documents": schema.documents}
    tables |= {"builds": schema.builds, "keys": schema.api_keys}
    return {name: connection.scalar(select(func.count()).select_from(table)) or 0 for name, table in tables.items()}


def _require_empty(database: Database, connection: Connection) -> None:
    # A server that has seen a collection here would take a restored one with the same number for it.
    if any(_totals(connection).values()) or connection.scalar(select(func.max(schema.counters.c.value))):
        place = "The database" if database.settings.database_url else str(database.settings.data_dir)
        raise ConflictError(
            f"{place} is already in use, and a restore never overwrites. Point NEARKIN_DATA_DIR at an empty folder, "
            "and NEARKIN_DATABASE_URL, if it is set, at an empty database.",
            "not_empty",
        )
