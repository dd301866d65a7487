"""Every id of an import, kept on disk so that memory does not grow with the file."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson


class Repeat(NamedTuple):
    """A row whose id comes again. Tables are numbered in the order of reading."""

    id: str
    table: int
    place: int | str
    later_table: int
    later_place: int | str
    differs: bool


class Ledger:
    """Rows are numbered from 1 in the order added. Of the rows with one id, the last stands."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False)
        self._db.executescript("""
            PRAGMA journal_mode = OFF;
            PRAGMA synchronous = OFF;
            CREATE TABLE rows (number INTEGER PRIMARY KEY, id TEXT, digest INTEGER, source INTEGER, place);
            CREATE TABLE spared (id TEXT PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE superseded (number INTEGER PRIMARY KEY, later INTEGER);
        """)

    def add(self, rows: Iterable[tuple[str, int, int, int | str]], spared: Iterable[str]) -> None:
        """Takes each row's id, hash of its contents, table and place; and the ids of skipped rows."""
        self._db.executemany("INSERT INTO rows VALUES (NULL, ?, ?, ?, ?)", rows)
        self._db.executemany("INSERT OR IGNORE INTO spared VALUES (?)", ((id_,) for id_ in spared))

    def settle(self) -> Iterator[Repeat]:
        """Ends the adding, and gives the rows that a later one supersedes."""
        self._db.executescript("""
            CREATE INDEX by_id ON rows (id);
            INSERT INTO superseded SELECT number, last
            FROM (SELECT id, max(number) AS last FROM rows GROUP BY id HAVING count(*) > 1) JOIN rows USING (id)
            WHERE number < last;
        """)
        query = """
            SELECT early.id, early.source, early.place, late.source, late.place, early.digest != late.digest
            FROM superseded JOIN rows early USING (number) JOIN rows late ON late.number = later
            ORDER BY superseded.number
        """
        return map(Repeat._make, self._db.execute(query))

    def superseded(self, first: int, last: int) -> set[int]:
        """The numbers in this closed range that do not stand."""
        query = "SELECT number FROM superseded WHERE number BETWEEN ? AND ?"
        return {number for (number,) in self._db.execute(query, (first, last))}

    def has(self, ids: Sequence[str]) -> set[str]:
        """Those of the ids that some row has, skipped or not."""
        query = """
            SELECT value FROM json_each(?)
            WHERE EXISTS (SELECT 1 FROM rows WHERE rows.id = value) OR value IN (SELECT id FROM spared)
        """
        return {id_ for (id_,) in self._db.execute(query, (orjson.dumps(list(ids)).decode(),))}

    def close(self) -> None:
        """Closes the file."""
        self._db.close()
