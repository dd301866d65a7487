"""Writing changes. Each version and each deletion takes the collection's next change number.

All of it runs in a transaction that has locked the collection's row.
"""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection

from nearkin.documents.derived_ids import answer_digests, looks_derived
from nearkin.documents.document import Stored
from nearkin.documents.history import History
from nearkin.documents.writes import Tombstone
from nearkin.store import collections, schema
from nearkin.store.statements import chunks, execute, execute_each, insert_rows, look_up, marks

SELECT_DOCUMENTS = f"SELECT {', '.join(Stored._fields)} FROM documents"
# The last two columns follow the text in a row, so they are read only where they can have a value.
_VERSIONS = """SELECT id, key, digest, written_at,
    CASE WHEN written_at IS NOT NULL THEN received_at END, CASE WHEN written_at IS NOT NULL THEN history END
    FROM documents"""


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
    """What is stored under an id. `written_at` is its last write over HTTP, and `received_at` its first."""

    key: int
    digest: bytes
    written_at: float | None
    received_at: float | None
    history: str | None

    def history_of(self, document: Stored | None) -> History:
        return History.load(document, self.written_at, self.history)


class Write(NamedTuple):
    """A document as it is to be stored. `received_at` counts only if the document has none yet."""

    packed: Packed
    history: History
    received_at: float | None = None


def versions(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, Version]:
    return {row[0]: Version(*row[1:]) for row in look_up(connection, _VERSIONS, collection_id, "id", ids)}


def as_document(row: Sequence[Any]) -> Stored:
    """A row of `SELECT_DOCUMENTS`."""
    return Stored(row[0], row[1], row[2], row[3], row[4], orjson.loads(row[5]))


def contents(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, Stored]:
    return {row[0]: as_document(row) for row in look_up(connection, SELECT_DOCUMENTS, collection_id, "id", ids)}


def with_histories(
    connection: Connection, collection_id: int, stored: Mapping[str, Version]
) -> dict[str, tuple[Stored, History]]:
    """The documents of these versions, each with its history."""
    found = contents(connection, collection_id, list(stored))
    return {id_: (document, stored[id_].history_of(document)) for id_, document in found.items()}


def tombstones(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, Tombstone]:
    """Those of the ids that have been deleted."""
    any_sql = "SELECT 1 FROM tombstones WHERE collection_id = ? LIMIT 1"
    if not ids or not execute(connection, any_sql, (collection_id,)).first():
        return {}
    by_digest = {_id_digest(id_): id_ for id_ in ids}
    select = "SELECT id_digest, written_at, by_id, answer_digest FROM tombstones"
    rows = look_up(connection, select, collection_id, "id_digest", [*by_digest])
    return {by_digest[row[0]]: Tombstone(row[1], bool(row[2]), row[3]) for row in rows}


def save(connection: Connection, collection_id: int, writes: Sequence[Write], stored: Mapping[str, Version]) -> None:
    """Store documents with distinct ids over their `stored` versions. One that is the same takes no change number."""
    changed, annotated = [], []
    for write in writes:
        version = stored.get(write.packed.document.id)
        if version is None or version.digest != write.packed.digest:
            changed.append(write)
        elif (notes := (write.history.written_at, write.history.dump())) != (version.written_at, version.history):
            annotated.append((*notes, version.key))
    execute_each(connection, "UPDATE documents SET written_at = ?, history = ? WHERE key = ?", annotated)
    if changed:
        _put(connection, collection_id, changed, stored)


def _put(connection: Connection, collection_id: int, writes: Sequence[Write], stored: Mapping[str, Version]) -> None:
    ids = [write.packed.document.id for write in writes]
    replaced = [stored[id_].key for id_ in ids if id_ in stored]
    restored = tombstones(connection, collection_id, [id_ for id_ in ids if id_ not in stored])
    _delete_rows(connection, replaced)
    sql = "DELETE FROM tombstones WHERE collection_id = ? AND id_digest = ?"
    execute_each(connection, sql, [(collection_id, _id_digest(id_)) for id_ in restored])
    first = _take_keys(connection, collection_id, len(writes), len(writes) - len(replaced))
    rows = []
    metadata_keys: set[str] = set()
    for key, ((document, digest, size), history, received_at) in enumerate(writes, first):
        id_, title, text, answer, date, metadata = document
        metadata_keys.update(metadata)
        received = (id_ in stored and stored[id_].received_at) or received_at
        content = (date, orjson.dumps(metadata).decode(), title, answer, text)
        rows.append((key, collection_id, id_, digest, size, history.written_at, *content, received, history.dump()))
    insert_rows(connection, schema.documents, rows)
    collections.note_metadata_keys(connection, collection_id, metadata_keys)


def drop(connection: Connection, collection_id: int, stored: Mapping[str, Version], tombstone: Tombstone) -> None:
    """Replace stored versions by tombstones."""
    if not stored:
        return
    derived = {id_: version for id_, version in stored.items() if looks_derived(id_)}
    answers = {
        id_: " ".join(sorted(answer_digests(document.answer, history)))
        for id_, (document, history) in with_histories(connection, collection_id, derived).items()
    }
    _delete_rows(connection, [version.key for version in stored.values()])
    first = _take_keys(connection, collection_id, len(stored), -len(stored))
    rows = [
        (collection_id, _id_digest(id_), key, id_, tombstone.written_at, tombstone.by_id, answers.get(id_))
        for key, id_ in enumerate(stored, first)
    ]
    insert_rows(connection, schema.tombstones, rows)


def drop_absent(connection: Connection, collection_id: int, ids: Sequence[str], tombstone: Tombstone) -> None:
    """Record the deletion over HTTP of ids that are not stored, since an export that is on its way may hold them."""
    known = tombstones(connection, collection_id, ids)
    written_at, by_id, _ = tombstone
    sql = "UPDATE tombstones SET written_at = ?, by_id = ? WHERE collection_id = ? AND id_digest = ?"
    renewed = [(written_at, by_id or old.by_id, collection_id, _id_digest(id_)) for id_, old in known.items()]
    execute_each(connection, sql, renewed)
    rows = [(collection_id, _id_digest(id_), None, None, written_at, by_id, None) for id_ in ids if id_ not in known]
    insert_rows(connection, schema.tombstones, rows)


def _take_keys(connection: Connection, collection_id: int, count: int, growth: int) -> int:
    """The first of `count` new keys."""
    sql = "UPDATE collections SET change = change + ?, documents = documents + ? WHERE id = ? RETURNING change"
    last: int = execute(connection, sql, (count, growth, collection_id)).scalar_one()
    return schema.key_of(collection_id, last - count + 1)


def _delete_rows(connection: Connection, keys: Sequence[int]) -> None:
    for part in chunks(keys):
        execute(connection, f"DELETE FROM documents WHERE key IN ({marks(part)})", part)


def _id_digest(id_: str) -> bytes:
    return sha256(id_.encode()).digest()[:16]
