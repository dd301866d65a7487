"""Reading documents, and the writes that arrive over HTTP. Each write is one transaction."""

import time
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection, func, select

from nearkin.documents import writes
from nearkin.documents.document import Document, Stored, normalize_key, to_stored, without_blank_answer
from nearkin.documents.history import History
from nearkin.documents.writes import Post, Tombstone
from nearkin.errors import NotFoundError, UsageError, invalid
from nearkin.store import changes, collections, imported_fields, schema, slots
from nearkin.store.changes import Packed, Write
from nearkin.store.collections import Collection
from nearkin.store.database import Database


def _possible(ids: Sequence[str]) -> list[str]:
    """PostgreSQL refuses even to look for a NUL, and no stored id has one."""
    return [id_ for id_ in ids if "\0" not in id_]


def unknown(id_: str) -> NotFoundError:
    return NotFoundError(f"There is no document {id_[:100]!r} in this collection. Check the id.", "document_not_found")


def read(connection: Connection, collection_id: int, ids: Sequence[str]) -> dict[str, Stored]:
    """Those of the documents that exist, by id."""
    return changes.contents(connection, collection_id, _possible(ids))


def get(database: Database, collection_id: int, id_: str) -> Stored:
    sql = f"{changes.SELECT_DOCUMENTS} WHERE collection_id = ? AND id = ?"
    if _possible([id_]) and (rows := database.rows(sql, (collection_id, id_))):
        return changes.as_document(rows[0])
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
            yield changes.as_document(row), row[6]


def ids_in_batches(database: Database, collection_id: int, size: int = 2_000) -> Generator[list[str]]:
    """Every id, in order. No transaction is held between batches, so the caller may write."""
    sql = f"SELECT id FROM documents WHERE collection_id = ? AND id > ? ORDER BY id LIMIT {size:d}"
    last = ""
    while ids := [id_ for (id_,) in database.rows(sql, (collection_id, last))]:
        last = ids[-1]
        yield ids


def continuing(
    connection: Connection, collection_id: int, field: str, start: str, same: Mapping[str, Any]
) -> list[str]:
    """The ids of the documents whose `field` is longer than `start` and begins with it, and that have these values."""
    table = schema.documents
    statement = select(table.c.id).where(
        table.c.key.between(schema.key_of(collection_id, 0), schema.key_of(collection_id, schema.CHANGE_MASK)),
        *(table.c[name].is_not_distinct_from(value) for name, value in same.items()),
        func.substr(table.c[field], 1, len(start)) == start,
        table.c[field] != start,
    )
    return list(connection.scalars(statement))


def upsert(database: Database, name: str, batch: Sequence[Document]) -> dict[str, Any]:
    """Add or replace documents, all or none, creating the collection if it is new. Of a repeated id, the last stays."""
    with database.write() as connection:
        collection = collections.lock_or_create(connection, name)
        zone = collection.zone
        given = [to_stored(document, zone) for document in batch]
        nameless = [at for at, document in enumerate(batch) if document.id is None]
        for at, id_ in zip(
            nameless, slots.place(connection, collection.id, [given[at] for at in nameless]).ids, strict=True
        ):
            given[at] = given[at]._replace(id=id_)
        posts = [Post(settled, document.clears_answer) for settled, document in zip(given, batch, strict=True)]
        counts, ready, stored = plan(connection, collection.id, posts, time.time())
        changes.save(connection, collection.id, ready, stored)
    return {name: counts[name] for name in ("added", "updated", "unchanged")} | {"ids": [each.id for each in given]}


def plan(
    connection: Connection, collection_id: int, posts: Sequence[Post], now: float
) -> tuple[Counter[str], list[Write], dict[str, changes.Version]]:
    """What the posts would do, in order: the counts by outcome, and the arguments for `changes.save`."""
    last = {post.document.id: post for post in posts}
    stored = changes.versions(connection, collection_id, list(last))
    current = changes.with_histories(connection, collection_id, stored)
    was_imported = imported_fields.checker(connection, collection_id)
    # Judged by the last post of each id, so that a whole request which is sent again is a retry too.
    retried = {id_ for id_, (_, history) in current.items() if writes.is_retry(history, last[id_].digest(), now)}
    digests = {id_: version.digest for id_, version in stored.items()}
    counts: Counter[str] = Counter()
    ready: dict[str, Write] = {}
    for post in posts:
        id_ = post.document.id
        old, history = current.get(id_) or (None, History(source=None))
        if old and id_ in retried:
            new = old
            writes.note_retry(old, history, post, now)
        else:
            new = writes.apply_post(old, history, post, now, was_imported)
        packed = Packed.of(new)
        counts["added" if old is None else "unchanged" if digests[id_] == packed.digest else "updated"] += 1
        current[id_], digests[id_], ready[id_] = (new, history), packed.digest, Write(packed, history, now)
    return counts, list(ready.values()), stored


def patch(database: Database, collection: Collection, id_: str, edits: dict[str, Any]) -> Stored:
    """Apply a JSON Merge Patch (RFC 7396) to a document."""
    edits = without_blank_answer(edits)
    if isinstance(metadata := edits.get("metadata"), dict):
        edits = {**edits, "metadata": {normalize_key(key): value for key, value in metadata.items()}}
        if len(edits["metadata"]) < len(metadata):
            raise UsageError("Two metadata keys differ only in case or spacing. Give each key once.")
    with database.write() as connection:
        zone = collections.lock(connection, collection.id).zone
        stored = changes.versions(connection, collection.id, _possible([id_]))
        if not stored:
            raise unknown(id_)
        old, history = changes.with_histories(connection, collection.id, stored)[id_]
        try:
            document = Document.model_validate(_merged(old.as_json(), edits))
        except ValidationError as error:
            raise invalid(error.errors()) from None
        if document.id != id_:
            raise UsageError("A patch cannot change the id. Add the document under the new id and delete this one.")
        new, now = to_stored(document, zone), time.time()
        writes.note_patch(old, history, new, now, imported_fields.checker(connection, collection.id))
        changes.save(connection, collection.id, [Write(Packed.of(new), history, now)], stored)
    return new


def delete(database: Database, collection: Collection, ids: Sequence[str]) -> set[str]:
    """Delete documents, and return the ids of those that existed."""
    distinct = _possible(list(dict.fromkeys(ids)))
    with database.write() as connection:
        collections.lock(connection, collection.id)
        stored = changes.versions(connection, collection.id, distinct)
        tombstone = Tombstone(time.time(), by_id=True)
        changes.drop(connection, collection.id, stored, tombstone)
        changes.drop_absent(connection, collection.id, [id_ for id_ in distinct if id_ not in stored], tombstone)
    return set(stored)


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
