"""Removing what is left of deleted documents: words in models, rows in old builds, and free pages."""

import orjson

from nearkin.builds import activation
from nearkin.jobs import reindexing
from nearkin.store import collections, jobs, schema
from nearkin.store.builds import BuildRow
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.scratch import clear_abandoned
from nearkin.store.statements import execute


def purge(database: Database, collection: Collection, progress: reindexing.Progress) -> BuildRow | None:
    """Retrain, and keep that build alone. An empty collection is left with no build. Call `compact` afterwards."""
    build = None
    if collection.documents:
        with jobs.owned(database, collection.id, {}, retrain=True) as job:
            build = reindexing.run(database, job, progress)
    held = _held_keys(database, collection.id)
    with database.write() as connection:
        now = collections.lock(connection, collection.id)
        # Builds begun after this one are as clean as it is, and stay.
        older = "collection_id = ? AND state = 'ready' AND " + ("created_at < ?" if build else "change <= ?")
        bound = build.created_at if build else collection.change
        sql = f"UPDATE builds SET state = 'discarded' WHERE {older} RETURNING id"
        if now.build_id in execute(connection, sql, (collection.id, bound)).scalars().all():
            collections.amend(connection, collection.id, build_id=build.id if build else None)
        span = (schema.key_of(collection.id, 0), schema.key_of(collection.id, (build or collection).change))
        execute(connection, "UPDATE tombstones SET key = NULL, id = NULL WHERE key BETWEEN ? AND ?", span)
        since = (schema.key_of(collection.id, collection.change), schema.key_of(collection.id, schema.CHANGE_MASK))
        for metadata in execute(
            connection, "SELECT metadata FROM documents WHERE key > ? AND key <= ?", since
        ).scalars():
            held.update(orjson.loads(metadata))
        execute(connection, "DELETE FROM metadata_keys WHERE collection_id = ?", (collection.id,))
        collections.note_metadata_keys(connection, collection.id, held)
        collections.revise(connection, collection.id)
    return build


def compact(database: Database) -> None:
    """Remove discarded builds even if a worker still maps them, which does it no harm, and rewrite the database."""
    collections.remove_orphans(database)
    activation.sweep(database, force=True)
    clear_abandoned(database.settings)
    database.compact()


def _held_keys(database: Database, collection_id: int) -> set[str]:
    held: set[str] = set()
    last, end = schema.key_of(collection_id, 0), schema.key_of(collection_id, schema.CHANGE_MASK)
    sql = "SELECT key, metadata FROM documents WHERE key > ? AND key <= ? ORDER BY key LIMIT 1000"
    while rows := database.rows(sql, (last, end)):
        last = rows[-1][0]
        for _, metadata in rows:
            held.update(orjson.loads(metadata))
    return held
