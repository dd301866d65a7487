"""A collection as the engine sees it: a corpus to build from, and the changes since."""

import tempfile
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import orjson

from nearkin.documents.fields import fields_of
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.schema import CHANGE_MASK, key_of
from nearkin.store.statements import chunks, execute, marks
from nearkin_engine.records import Deletion, Record

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RECEIVED_FIELD = "received"
"""When an undated document was first written over HTTP, in epoch seconds."""

_MOST_NUMBERS_HELD = 1_000_000
_COLUMNS = "key, id, title, text, answer, date, metadata, CASE WHEN date IS NULL THEN received_at END"
_DELETIONS = "SELECT key, id, NULL, NULL, NULL, NULL, NULL, NULL FROM tombstones WHERE key > ? AND key <= ?"
_VERSIONS = f"SELECT {_COLUMNS} FROM documents WHERE key > ? AND key <= ?"


def _record(row: Sequence[Any], zone: ZoneInfo) -> Record:
    key, id_, title, text, answer, date, metadata, received_at = row
    fields = fields_of(answer, date, orjson.loads(metadata), zone)
    if received_at is not None:
        fields[RECEIVED_FIELD] = (received_at,)
    return Record(id_, key & CHANGE_MASK, title or "", text or "", fields, answer or "")


class StoredCorpus:
    """The documents as of the change at which `collection` was read. It holds no transaction open."""

    def __init__(self, database: Database, collection: Collection, zone: ZoneInfo | None = None) -> None:
        self._database = database
        self._id = collection.id
        self._zone = zone or collection.zone
        self._documents = collection.documents
        self.change = collection.change

    def numbers(self) -> NDArray[np.int64]:
        import numpy as np

        if self._documents > _MOST_NUMBERS_HELD:
            return self.mapped_numbers()
        # Asking by collection alone keeps the read within the index of ids, away from the texts.
        rows = self._database.rows("SELECT key FROM documents WHERE collection_id = ?", (self._id,))
        numbers = np.fromiter((key for (key,) in rows), np.int64, len(rows)) & CHANGE_MASK
        return np.sort(numbers[numbers <= self.change])

    def mapped_numbers(self, page: int = 100_000) -> NDArray[np.int64]:
        """The same numbers in a temporary file, so that a large collection costs the indexer no memory."""
        import numpy as np

        last, end = key_of(self._id, 0), key_of(self._id, self.change)
        sql = f"SELECT key FROM documents WHERE key > ? AND key <= ? ORDER BY key LIMIT {page:d}"
        with tempfile.TemporaryFile(dir=self._database.settings.folder()) as file:
            while rows := self._database.rows(sql, (last, end)):
                last = rows[-1][0]
                file.write((np.array(rows, np.int64) & CHANGE_MASK).tobytes())
            file.flush()
            return np.memmap(file, np.int64, "r") if file.tell() else np.zeros(0, np.int64)

    def read(self, numbers: Sequence[int]) -> list[Record]:
        # Not through `Database.rows`, whose mapping would draw the whole file into the indexer's resident memory.
        records = []
        with self._database.read() as connection:
            for part in chunks([key_of(self._id, int(number)) for number in numbers]):
                sql = f"SELECT {_COLUMNS} FROM documents WHERE key IN ({marks(part)}) ORDER BY key"
                records += [_record(row, self._zone) for row in execute(connection, sql, part).all()]
        return records


def changes_after(
    database: Database, collection_id: int, change: int, zone: ZoneInfo, limit: int, *, deletions_only: bool = False
) -> list[Record | Deletion]:
    """The next changes that still stand, in order. Fewer than `limit` means that there were no more at that moment."""
    span = (key_of(collection_id, change), key_of(collection_id, CHANGE_MASK))
    parts = [_DELETIONS] if deletions_only else [_VERSIONS, _DELETIONS]
    rows = database.rows(f"{' UNION ALL '.join(parts)} ORDER BY 1 LIMIT {limit:d}", span * len(parts))
    return [Deletion(row[1], row[0] & CHANGE_MASK) if row[6] is None else _record(row, zone) for row in rows]


def bytes_after(database: Database, collection_id: int, change: int) -> int:
    """The size of the documents written since a change."""
    span = (key_of(collection_id, change), key_of(collection_id, CHANGE_MASK))
    return int(database.rows("SELECT sum(size) FROM documents WHERE key > ? AND key <= ?", span)[0][0] or 0)
