"""Every id of an import, kept on disk so that memory does not grow with the file."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import orjson

DiskError = sqlite3.OperationalError
"""What the index raises when its file cannot be written."""

_BATCH = 1_000


class Entry(NamedTuple):
    """One row of a file. Tables are numbered in the order of reading."""

    id: str
    answer_hash: int | None
    """Set only for a row that has an answer and no id of its own."""
    content_hash: int
    table: int
    place: int | str
    deleted: bool


class Repeat(NamedTuple):
    """A row that another with the same id supersedes."""

    id: str
    table: int
    place: int | str
    kept_table: int
    kept_place: int | str
    differs: bool


class IdIndex:
    """Rows are numbered from 1 in the order added.

    Of the rows with one id the last is kept. Where the id is derived, the last row with each answer is kept.
    """

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False)
        self._db.executescript("""
            PRAGMA journal_mode = OFF;
            PRAGMA synchronous = OFF;
            CREATE TABLE rows (number INTEGER PRIMARY KEY, id TEXT, answer, content, source, place, deleted);
            CREATE TABLE skipped (id TEXT PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE repeated (id TEXT PRIMARY KEY, last INTEGER, answers INTEGER) WITHOUT ROWID;
            CREATE TABLE superseded (number INTEGER PRIMARY KEY, kept INTEGER);
            CREATE VIEW current AS SELECT * FROM rows WHERE number NOT IN (SELECT number FROM superseded);
        """)

    def add(self, entries: Iterable[Entry], skipped: Iterable[str]) -> None:
        """Takes rows, and the ids of rows that gave no document."""
        self._db.executemany("INSERT INTO rows VALUES (NULL, ?, ?, ?, ?, ?, ?)", entries)
        self._db.executemany("INSERT OR IGNORE INTO skipped VALUES (?)", ((id_,) for id_ in skipped))

    def finish(self) -> Iterator[Repeat]:
        """Ends the adding, and gives the rows that are superseded."""
        self._db.executescript("""
            CREATE INDEX by_id ON rows (id, answer);
            INSERT INTO repeated
            SELECT id, coalesce(max(number) FILTER (WHERE answer IS NOT NULL), max(number)), count(DISTINCT answer)
            FROM rows GROUP BY id HAVING count(*) > 1;
            INSERT INTO superseded SELECT * FROM (
                SELECT number, iif(answer IS NULL, last, max(number) OVER (PARTITION BY id, answer)) AS kept
                FROM repeated JOIN rows USING (id)
            ) WHERE number != kept;
        """)
        query = """
            SELECT old.id, old.source, old.place, new.source, new.place, old.content != new.content
            FROM superseded JOIN rows old USING (number) JOIN rows new ON new.number = kept
            ORDER BY superseded.number
        """
        return map(Repeat._make, self._db.execute(query))

    def count(self) -> int:
        """The number of rows that are kept and are no deletions."""
        return int(self._db.execute("SELECT count(*) FROM current WHERE NOT deleted").fetchone()[0])

    def superseded(self, first: int, last: int) -> set[int]:
        """The numbers in this closed range that are not kept."""
        query = "SELECT number FROM superseded WHERE number BETWEEN ? AND ?"
        return {number for (number,) in self._db.execute(query, (first, last))}

    def shared(self, first: int, last: int) -> dict[str, int]:
        """For each id in this closed range that several kept rows have, how many they are."""
        query = """
            SELECT id, answers FROM rows CROSS JOIN repeated USING (id) WHERE number BETWEEN ? AND ? AND answers > 1
        """
        return dict(self._db.execute(query, (first, last)))

    def deletions(self) -> Iterator[list[str]]:
        """Batches of the ids whose last row is a deletion."""
        ids = (id_ for (id_,) in self._db.execute("SELECT id FROM current WHERE deleted"))
        return map(list, batched(ids, _BATCH, strict=False))

    def has(self, ids: Sequence[str]) -> set[str]:
        """Those of the ids that a document or a skipped row has."""
        query = """
            SELECT value FROM json_each(?)
            WHERE EXISTS (SELECT 1 FROM current WHERE current.id = value AND NOT deleted)
                OR value IN (SELECT id FROM skipped)
        """
        return {id_ for (id_,) in self._db.execute(query, (orjson.dumps(list(ids)).decode(),))}

    def close(self) -> None:
        """Closes the file."""
        self._db.close()
