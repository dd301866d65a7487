"""Reading documents, and the writes that arrive over HTTP. Each write is one transaction."""

import time
from collections import Counter
from collections.abc import Generator, Sequence
from typing import Any

import orjson
from pydantic import ValidationError
from sqlalchemy import Connection, select

from nearkin.documents.document import Document, Stored, normalize_key, settle
from nearkin.errors import NotFoundError, UsageError, invalid
from nearkin.store import changes, collections, schema
from nearkin.store.changes import Packed
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.statements import look_up

_COLUMNS = ", ".join(Stored._fields)


def _stored(row: Sequence[Any]) -> Stored:
    return Stored(row[0], row[1], row[2], row[3], row[4], orjson.loads(row[5]))


def _possible(ids: Sequence[str]) -> list[str]:
    """PostgreSQL refuses even to look for a NUL, and no stored id has one."""
    return [id_ for id_ in ids if "\0" not in id_]


def unknown(id_: str) -> NotFoundError:
    return NotFoundError(f"There is no document {id_[:100]!r} in this collection. Check the id.", "document_not_found")


def read(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, Stored]:
    """Those of the documents that exist, by id."""
    rows = look_up(connection, f"SELECT {_COLUMNS} FROM documents", collection_id, "id", _possible(ids))
    return {row[0]: _stored(row) for row in rows}


def get(database: Database, collection_id: int, id_: str) -> Stored:
    sql = f"SELECT {_COLUMNS} FROM documents WHERE collection_id = ? AND id = ?"
    if _possible([id_]) and (rows := database.rows(sql, (collection_id, id_))):
        return _stored(rows[0])
    raise unknown(id_)


def scan(
    database: Database, collection_id: int, after: str = "", limit: int | None = None
) -> Generator[tuple[Stored, int]]:
    """One snapshot of the documents with ids past `after`, in id order, each with its size in bytes."""
    table = schema.documents
    statement = (
        select(*(table.c[name] for name in Stored._fields), table.c.size)
        .where(table.c.collection_id == collection_id, table.c.id > after)
        .order_by(table.c.id)
        .limit(limit)
    )
    with database.read() as connection, connection.execute(statement.execution_options(yield_per=100)) as rows:
        for row in rows:
            yield _stored(row), row[6]


def upsert(database: Database, name: str, batch: Sequence[Document]) -> dict[str, Any]:
    """Add or replace documents, all or none, creating the collection if it is new. Of a repeated id, the last stays."""
    counts = Counter({"added": 0, "updated": 0, "unchanged": 0})
    with database.write() as connection:
        collection = collections.lock_or_create(connection, name)
        zone = collection.zone
        given = [Packed.of(settle(document, zone)) for document in batch]
        ids = [packed.document.id for packed in given]
        stored = changes.versions(connection, collection.id, ids)
        digests = {id_: version.digest for id_, version in stored.items()}
        for id_, packed in zip(ids, given, strict=True):
            counts["added" if id_ not in digests else "unchanged" if digests[id_] == packed.digest else "updated"] += 1
            digests[id_] = packed.digest
        _write(connection, collection.id, dict(zip(ids, given, strict=True)), stored)
    return {**counts, "ids": ids}


def patch(database: Database, collection: Collection, id_: str, edits: dict[str, Any]) -> Stored:
    """Apply a JSON Merge Patch (RFC 7396) to a document."""
    if isinstance(metadata := edits.get("metadata"), dict):
        edits = {**edits, "metadata": {normalize_key(key): value for key, value in metadata.items()}}
        if len(edits["metadata"]) < len(metadata):
            raise UsageError("Two metadata keys differ only in case or spacing. Give each key once.")
    with database.write() as connection:
        zone = collections.lock(connection, collection.id).zone
        old = read(connection, collection.id, [id_]).get(id_)
        if old is None:
            raise unknown(id_)
        try:
            document = Document.model_validate(_merged(old.as_json(), edits))
        except ValidationError as error:
            raise invalid(error.errors()) from None
        if document.id != id_:
            raise UsageError("A patch cannot change the id. Add the document under the new id and delete this one.")
        new = settle(document, zone)
        _write(connection, collection.id, {id_: Packed.of(new)}, changes.versions(connection, collection.id, [id_]))
    return new


def delete(database: Database, collection: Collection, ids: Sequence[str]) -> set[str]:
    """Delete documents, and return the ids of those that existed."""
    distinct = _possible(list(dict.fromkeys(ids)))
    with database.write() as connection:
        collections.lock(connection, collection.id)
        stored = changes.versions(connection, collection.id, distinct)
        now = time.time()
        changes.drop(connection, collection.id, stored, now)
        changes.bar(connection, collection.id, [id_ for id_ in distinct if id_ not in stored], now)
    return set(stored)


def _write(
    connection: Connection, collection_id: int, given: dict[str, Packed], stored: dict[str, changes.Version]
) -> None:
    now = time.time()
    same = {id_: version.key for id_, version in stored.items() if version.digest == given[id_].digest}
    changes.touch(connection, list(same.values()), now)
    changes.put(connection, collection_id, [packed for id_, packed in given.items() if id_ not in same], stored, now)


def _merged(target: object, edits: object) -> object:
    if not isinstance(edits, dict):
        return edits
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in edits.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = _merged(merged.get(key), value)
    return merged
