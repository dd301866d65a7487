"""Collections: their counters, remembered options, metadata keys and cluster names."""

import time
from collections.abc import Collection as Names
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import orjson
from sqlalchemy import Connection, delete, insert, select, update

from nearkin import limits
from nearkin.errors import NotFoundError, UsageError
from nearkin.schemas.collections import check_collection_name
from nearkin.store import schema
from nearkin.store.database import Database
from nearkin.store.statements import execute, insert_rows

_table = schema.collections


class Collection(NamedTuple):
    """A collection's row as it was read. `change` is its last change, and `build_id` its active build."""

    id: int
    name: str
    change: int = 0
    documents: int = 0
    revision: int = 0
    build_id: str | None = None
    build_options: str = "{}"
    input_options: str = "{}"
    next_cluster_id: int = 1
    paused: bool = False
    failures: int = 0
    retry_at: float = 0.0
    created_at: float = 0.0

    @property
    def timezone(self) -> str:
        return str(orjson.loads(self.input_options).get("timezone", "UTC"))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


_SELECT = f"SELECT {', '.join(Collection._fields)} FROM collections"


def unknown(name: str | None = None) -> NotFoundError:
    what = f"There is no collection {name!r}" if name else "The collection has been removed"
    return NotFoundError(f"{what}. Adding documents creates one.", "collection_not_found")


def every(database: Database) -> list[Collection]:
    return sorted(map(Collection._make, database.rows(_SELECT)), key=lambda collection: collection.name)


def find(database: Database, name: str) -> Collection | None:
    rows = database.rows(f"{_SELECT} WHERE name = ?", (name,))
    return Collection._make(rows[0]) if rows else None


def get(database: Database, name: str) -> Collection:
    if collection := find(database, name):
        return collection
    raise unknown(name)


def by_id(database: Database, collection_id: int) -> Collection:
    if rows := database.rows(f"{_SELECT} WHERE id = ?", (collection_id,)):
        return Collection._make(rows[0])
    raise unknown()


def lock(connection: Connection, collection_id: int) -> Collection:
    """The row, held until the transaction ends. Every writer takes it first, so changes commit in number order."""
    if collection := _locked(connection, "id", collection_id):
        return collection
    raise unknown()


def lock_or_create(connection: Connection, name: str) -> Collection:
    if collection := _locked(connection, "name", check_collection_name(name)):
        return collection
    # The counter never falls, so no worker can mistake a new collection for a removed one. It also orders creators.
    number = execute(connection, "UPDATE counters SET value = value + 1 WHERE name = 'collection' RETURNING value")
    created = Collection(number.scalar_one(), name, created_at=time.time())
    if collection := _locked(connection, "name", name):
        return collection
    connection.execute(insert(_table).values(created._asdict()))
    return created


def _locked(connection: Connection, column: str, value: object) -> Collection | None:
    held = "" if connection.dialect.name == "sqlite" else " FOR NO KEY UPDATE"
    row = execute(connection, f"{_SELECT} WHERE {column} = ?{held}", (value,)).first()
    return Collection._make(row) if row else None


def amend(connection: Connection, collection_id: int, **values: Any) -> None:
    connection.execute(update(_table).where(_table.c.id == collection_id).values(values))


def revise(connection: Connection, collection_id: int, **values: Any) -> None:
    """Amend the row, and have workers read its metadata keys, cluster names and time zone again."""
    amend(connection, collection_id, revision=_table.c.revision + 1, **values)


def remove(database: Database, collection: Collection) -> list[str]:
    """End a collection in one step, and return the ids of the keys that were revoked because they had no other.

    Its documents go afterwards, and its builds are left for the sweep.
    """
    with database.write() as connection:
        lock(connection, collection.id)
        connection.execute(delete(_table).where(_table.c.id == collection.id))
        execute(connection, "UPDATE builds SET state = 'discarded' WHERE collection_id = ?", (collection.id,))
        execute(connection, "DELETE FROM import_jobs WHERE collection = ?", (collection.name,))
        revoked = _withdraw_from_keys(connection, collection.name)
    remove_orphans(database)
    return revoked


def _withdraw_from_keys(connection: Connection, name: str) -> list[str]:
    """No key may open a later collection of this name. One left with no name is revoked, as no limit means all."""
    keys, revoked = schema.api_keys, []
    limited = select(keys.c.id, keys.c.collections).where(keys.c.collections.contains(name, autoescape=True))
    for key_id, scope in connection.execute(limited.order_by(keys.c.id).with_for_update()).all():
        if others := [each for each in scope.split() if each != name]:
            connection.execute(update(keys).where(keys.c.id == key_id).values(collections=" ".join(others)))
        else:
            connection.execute(delete(keys).where(keys.c.id == key_id))
            revoked.append(key_id)
    return revoked


def remove_orphans(database: Database) -> None:
    """Delete the documents of removed collections, in batches short enough to let other writers in."""
    last = 0
    while owner := database.rows("SELECT min(collection_id) FROM documents WHERE collection_id > ?", (last,))[0][0]:
        last = owner
        if database.rows("SELECT 1 FROM collections WHERE id = ?", (owner,)):
            continue
        span = (schema.key_of(owner, 0), schema.key_of(owner, schema.CHANGE_MASK))
        while keys := database.rows(
            "SELECT key FROM documents WHERE key BETWEEN ? AND ? ORDER BY key LIMIT 2000", span
        ):
            with database.write() as connection:
                execute(connection, "DELETE FROM documents WHERE key BETWEEN ? AND ?", (keys[0][0], keys[-1][0]))


def metadata_keys(database: Database, collection_id: int) -> list[str]:
    """Every metadata key that a document has held."""
    rows = database.rows("SELECT name FROM metadata_keys WHERE collection_id = ?", (collection_id,))
    return sorted(name for (name,) in rows)


def note_metadata_keys(connection: Connection, collection_id: int, keys: Names[str]) -> None:
    if not keys:
        return
    known = set(
        execute(connection, "SELECT name FROM metadata_keys WHERE collection_id = ?", [collection_id]).scalars()
    )
    if new := set(keys) - known:
        check_key_count(len(known) + len(new))
        insert_rows(connection, schema.metadata_keys, [(collection_id, name) for name in new])
        revise(connection, collection_id)


def check_key_count(count: int) -> None:
    if count > limits.MAX_COLLECTION_KEYS:
        raise UsageError(
            f"A collection may have {limits.MAX_COLLECTION_KEYS:,} different metadata keys, and this would make "
            f"{count:,}. Keep what varies in the values."
        )


def cluster_names(database: Database, collection_id: int) -> dict[int, str]:
    rows = database.rows("SELECT cluster_id, name FROM cluster_names WHERE collection_id = ?", (collection_id,))
    return {row[0]: row[1] for row in rows}


def name_cluster(database: Database, collection_id: int, cluster_id: int, name: str | None) -> None:
    """Name a cluster for as long as its id lasts; None returns it to the build's own label."""
    table = schema.cluster_names
    with database.write() as connection:
        lock(connection, collection_id)
        connection.execute(
            delete(table).where(table.c.collection_id == collection_id, table.c.cluster_id == cluster_id)
        )
        if name is not None:
            insert_rows(connection, table, [(collection_id, cluster_id, name)])
        revise(connection, collection_id)
