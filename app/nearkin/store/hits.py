"""Reads the documents that a search found, by the change numbers of the versions that were scored."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import orjson

from nearkin.store.database import Database
from nearkin.store.schema import CHANGE_MASK, key_of
from nearkin.store.statements import Row, chunks, marks

SMALL_BYTES = 32_768


@cache
def _select(sqlite: bool, whole: bool) -> str:
    """SQLite gives the text undecoded."""
    columns = "title", "CAST(text AS BLOB)" if sqlite else "text", "answer", "date", "metadata"
    shown = (column if whole else f"CASE WHEN size <= {SMALL_BYTES} THEN {column} END" for column in columns)
    return f"SELECT id, key, {', '.join(shown)} FROM documents"


def versions(database: Database, collection_id: int, changes: Sequence[int]) -> dict[str, Row]:
    """By id, those of the versions that still stand, as (id, key, title, text, answer, date, metadata).

    A document of more than SMALL_BYTES is not read: it has only its id and key, for `in_full`.
    """
    if not changes:
        return {}
    base = key_of(collection_id, 0)
    keys = [base + change for change in changes]
    sql = f"{_select(database.file is not None, False)} WHERE key IN ({marks(keys)})"
    return {row[0]: row for row in database.rows(sql, keys)}


def latest(database: Database, collection_id: int, ids: Sequence[str]) -> dict[str, Row]:
    """The same for the present versions of documents."""
    sql = f"{_select(database.file is not None, False)} WHERE collection_id = ? AND id = ?"
    return {id_: row for id_ in ids for row in database.rows(sql, (collection_id, id_))}


def is_large(row: Row) -> bool:
    return row[6] is None


def in_full(database: Database, row: Row) -> Row | None:
    """A large document's row with its content, or None if it has been replaced meanwhile."""
    return next(iter(database.rows(f"{_select(database.file is not None, True)} WHERE key = ?", (row[1],))), None)


def size_of(database: Database, collection_id: int, id_: str) -> int:
    """A document's size in bytes; 0 if there is none."""
    rows = database.rows("SELECT size FROM documents WHERE collection_id = ? AND id = ?", (collection_id, id_))
    return int(rows[0][0]) if rows else 0


def current(database: Database, collection_id: int, changes: Sequence[int]) -> set[int]:
    """Those of a few versions that have been neither replaced nor deleted."""
    keys = [key_of(collection_id, change) for change in changes]
    return {
        key & CHANGE_MASK for (key,) in database.rows(f"SELECT key FROM documents WHERE key IN ({marks(keys)})", keys)
    }


def metadata_values(database: Database, collection_id: int, changes: Sequence[int], name: str) -> dict[int, Any]:
    """By change number, what a few versions hold under a metadata key."""
    keys = [key_of(collection_id, change) for change in changes]
    rows = database.rows(f"SELECT key, metadata FROM documents WHERE key IN ({marks(keys)})", keys) if keys else ()
    return {key & CHANGE_MASK: orjson.loads(metadata).get(name) for key, metadata in rows}


def openings(database: Database, collection_id: int, ids: Sequence[str], length: int) -> dict[str, str]:
    """By id, the first characters of each document's title, or else of its text."""
    sql = f"SELECT id, substr(coalesce(title, text), 1, {length:d}) FROM documents WHERE collection_id = ? AND id IN"
    parts = (database.rows(f"{sql} ({marks(part)})", (collection_id, *part)) for part in chunks(ids))
    return {id_: opening or "" for rows in parts for id_, opening in rows}
