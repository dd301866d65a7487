"""Removing from the database what is left of deleted documents."""

import orjson
from sqlalchemy import Connection, Text

from nearkin.store import builds, collections, schema
from nearkin.store.builds import BuildRow
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.statements import execute
from nearkin_engine.errors import UnavailableError

_METADATA = "SELECT key, metadata FROM documents WHERE key > ? AND key <= ? ORDER BY key"


def erase(database: Database, collection: Collection, clean: BuildRow | None) -> None:
    """Forget the documents that were deleted before `collection` was read, and discard the builds that knew them.

    `clean` was trained since then. The caller holds the collection's build lock, so that no other build is under way.
    """
    held = _metadata_keys(database, collection.id)
    with database.write() as connection:
        now = collections.lock(connection, collection.id)
        old = [row.id for row in builds.ready_within(connection, collection.id) if _is_old(row, collection, clean)]
        builds.discard(connection, old)
        if now.build_id in old:
            collections.amend(connection, collection.id, build_id=clean and clean.id, paused=False)
        span = (schema.key_of(collection.id, 0), schema.key_of(collection.id, (clean or collection).change))
        execute(connection, "UPDATE tombstones SET key = NULL, id = NULL WHERE key BETWEEN ? AND ?", span)
        # The account of an import may quote its rows.
        sql = "DELETE FROM import_jobs WHERE collection = ? AND finished_at IS NOT NULL"
        execute(connection, sql, (collection.name,))
        for _, metadata in execute(connection, _METADATA, _keys_after(collection.id, collection.change)):
            held.update(orjson.loads(metadata))
        execute(connection, "DELETE FROM metadata_keys WHERE collection_id = ?", (collection.id,))
        collections.note_metadata_keys(connection, collection.id, held)
        collections.revise(connection, collection.id)


def compact(database: Database) -> None:
    """Rewrite the database's files, so that nothing deleted is left in them."""
    if database.file:
        with database.outside_transaction() as connection:
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise UnavailableError("A long read, such as a backup, holds the old data. Run this again later.")
        return
    for table in schema.metadata.sorted_tables:
        with database.write() as writing:
            _drop_statistics(writing, table.name)
    with database.outside_transaction() as connection:
        connection.execute(f"VACUUM (FULL, ANALYZE) {', '.join(schema.metadata.tables)}")
        # Only the database's owner may rewrite this catalogue. For anyone else PostgreSQL skips it.
        connection.execute("VACUUM FULL pg_catalog.pg_statistic")


def _drop_statistics(connection: Connection, name: str) -> None:
    """The planner's statistics quote values, and ANALYZE keeps the old ones if a table is now empty.

    Giving a column the type that it already has drops them, and rewrites nothing.
    """
    columns = [column for column in schema.metadata.tables[name].columns if isinstance(column.type, Text)]
    if changes := [f"ALTER {column.name} TYPE {column.type.compile(connection.dialect)}" for column in columns]:
        execute(connection, f"ALTER TABLE {name} {', '.join(changes)}")


def _is_old(row: BuildRow, collection: Collection, clean: BuildRow | None) -> bool:
    """A later build is as clean as `clean`, unless it took over a model from before."""
    return row.trained_at < collection.change or (clean is not None and row.created_at < clean.created_at)


def _keys_after(collection_id: int, change: int) -> tuple[int, int]:
    return schema.key_of(collection_id, change), schema.key_of(collection_id, schema.CHANGE_MASK)


def _metadata_keys(database: Database, collection_id: int) -> set[str]:
    held: set[str] = set()
    last, end = _keys_after(collection_id, 0)
    while rows := database.rows(f"{_METADATA} LIMIT 1000", (last, end)):
        last = rows[-1][0]
        for _, metadata in rows:
            held.update(orjson.loads(metadata))
    return held
