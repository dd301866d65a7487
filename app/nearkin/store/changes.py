"""Writing changes. Each version and each deletion takes the collection's next change number.

All of it runs in a transaction that has locked the collection's row.
"""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

import orjson
from sqlalchemy import Connection

from nearkin.documents.document import Stored
from nearkin.store import collections, schema
from nearkin.store.statements import chunks, execute, execute_each, insert_rows, look_up, marks


class Packed(NamedTuple):
    """A document with the digest that tells whether it has changed, and its size in bytes."""

    document: Stored
    digest: bytes
    size: int

    @classmethod
    def of(cls, document: Stored) -> Packed:
        whole = orjson.dumps(document[1:], option=orjson.OPT_SORT_KEYS)
        return cls(document, sha256(whole).digest()[:16], len(whole))


class Version(NamedTuple):
    """What is stored under an id. `written_at` is its last write over HTTP."""

    key: int
    digest: bytes
    written_at: float | None
    received_at: float | None


def versions(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, Version]:
    rows = look_up(
        connection, "SELECT id, key, digest, written_at, received_at FROM documents", collection_id, "id", ids
    )
    return {row[0]: Version(*row[1:]) for row in rows}


def deletion_times(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, float | None]:
    """Those of the ids that have a tombstone, each with the time of its last write over HTTP."""
    if not execute(connection, "SELECT 1 FROM tombstones WHERE collection_id = ? LIMIT 1", (collection_id,)).first():
        return {}
    by_digest = {_id_digest(id_): id_ for id_ in ids}
    rows = look_up(connection, "SELECT id_digest, written_at FROM tombstones", collection_id, "id_digest", [*by_digest])
    return {by_digest[digest]: written_at for digest, written_at in rows}


def put(
    connection: Connection,
    collection_id: int,
    batch: Sequence[Packed],
    stored: Mapping[str, Version],
    written_at: float | None,
) -> None:
    """Store documents with distinct ids, in place of their `stored` versions."""
    if not batch:
        return
    ids = [packed.document.id for packed in batch]
    replaced = {id_: stored[id_] for id_ in ids if id_ in stored}
    revived = deletion_times(connection, collection_id, [id_ for id_ in ids if id_ not in stored])
    earlier = revived | {id_: version.written_at for id_, version in replaced.items()}
    _delete_rows(connection, [version.key for version in replaced.values()])
    _delete_tombstones(connection, collection_id, list(revived))
    first = _take_keys(connection, collection_id, len(batch), len(batch) - len(replaced))
    rows = []
    keys: set[str] = set()
    for key, ((id_, title, text, answer, date, metadata), digest, size) in enumerate(batch, first):
        keys.update(metadata)
        fields = orjson.dumps(metadata).decode()
        at = written_at or earlier.get(id_)
        received = (id_ in replaced and replaced[id_].received_at) or written_at
        rows.append((key, collection_id, id_, digest, size, at, date, fields, title, answer, text, received, None))
    insert_rows(connection, schema.documents, rows)
    collections.note_metadata_keys(connection, collection_id, keys)


def touch(connection: Connection, keys: Sequence[int], written_at: float) -> None:
    """Record a write over HTTP that changed nothing: it still outranks an older file."""
    for part in chunks(keys):
        execute(connection, f"UPDATE documents SET written_at = ? WHERE key IN ({marks(part)})", (written_at, *part))


def drop(connection: Connection, collection_id: int, stored: Mapping[str, Version], written_at: float | None) -> None:
    """Replace stored versions by tombstones."""
    if not stored:
        return
    _delete_rows(connection, [version.key for version in stored.values()])
    first = _take_keys(connection, collection_id, len(stored), -len(stored))
    rows = [
        (collection_id, _id_digest(id_), key, id_, written_at or version.written_at, written_at is not None, None)
        for key, (id_, version) in enumerate(stored.items(), first)
    ]
    insert_rows(connection, schema.tombstones, rows)


def bar(connection: Connection, collection_id: int, ids: Sequence[str], written_at: float) -> None:
    """Record the deletion of ids that are not stored, since an export that is on its way may hold them."""
    known = deletion_times(connection, collection_id, ids)
    sql = "UPDATE tombstones SET written_at = ? WHERE collection_id = ? AND id_digest = ?"
    execute_each(connection, sql, [(written_at, collection_id, _id_digest(id_)) for id_ in known])
    rows = [(collection_id, _id_digest(id_), None, None, written_at, True, None) for id_ in ids if id_ not in known]
    insert_rows(connection, schema.tombstones, rows)


def _take_keys(connection: Connection, collection_id: int, count: int, growth: int) -> int:
    """The first of `count` new keys."""
    sql = "UPDATE collections SET change = change + ?, documents = documents + ? WHERE id = ? RETURNING change"
    last: int = execute(connection, sql, (count, growth, collection_id)).scalar_one()
    return schema.key_of(collection_id, last - count + 1)


def _delete_rows(connection: Connection, keys: Sequence[int]) -> None:
    for part in chunks(keys):
        execute(connection, f"DELETE FROM documents WHERE key IN ({marks(part)})", part)


def _delete_tombstones(connection: Connection, collection_id: int, ids: Sequence[str]) -> None:
    sql = "DELETE FROM tombstones WHERE collection_id = ? AND id_digest = ?"
    execute_each(connection, sql, [(collection_id, _id_digest(id_)) for id_ in ids])


def _id_digest(id_: str) -> bytes:
    return sha256(id_.encode()).digest()[:16]
