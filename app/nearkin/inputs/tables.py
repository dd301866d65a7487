"""What every format is read into: a table, delivered as blocks of columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, NamedTuple

from nearkin.documents.document import normalize_key
from nearkin.inputs.errors import InputError
from nearkin.inputs.limits import MAX_COLUMNS
from nearkin.inputs.paging import Page
from nearkin.inputs.reading import Reading

METADATA_COLUMN = "metadata"
"""The column of a document's own metadata object, which is stored as it is."""

BLOCK_ROWS = 1_000
BLOCK_SIZE = 1_000_000
"""A block ends once it has this many rows, or about this many characters."""
CELL_SIZE = 8
"""The characters that a cell counts for, however empty."""

type Place = int | str
"""A row's number, or the name of its file."""
type Record = dict[str, Any]
type Records = Iterator[tuple[Place, Record, int]]
"""Flat records, each with its place and its size in characters."""


class Block(NamedTuple):
    """Consecutive rows. Columns go by folded name, each as long as `locations`; None and "" are empty cells."""

    locations: list[Place]
    columns: dict[str, list[Any]]
    size: int = 0


@dataclass
class Table:
    """What the file says about itself is complete only once `blocks` is exhausted."""

    reading: Reading
    typed: bool = False
    """Whether the format tells numbers from text, so that "12" is meant as text."""
    replaces: bool = False
    """Whether a row in the shape of a document replaces the stored one wholly."""
    labels: dict[str, str] = field(default_factory=dict)
    """Where the reader itself makes the columns: what each field is taken from, for the reading."""
    names: dict[str, str] = field(default_factory=dict)
    """Each column's name as the file writes it, by its folded name."""
    zone: tzinfo | None = None
    """The time zone that the file itself states."""
    wrapper: str = ""
    """The key under which the file keeps its records, such as `tickets`."""
    pages: list[Page] = field(default_factory=list)
    """What the file says about further records, if it is made of an API's pages."""
    deleted: set[Place] = field(default_factory=set)
    """The rows that say that their ticket was deleted."""
    unterminated: int | None = None
    """The row whose last cell runs to the end of the file, with no closing quote or line end."""
    last_column: str = ""
    done: float = 0.0
    """The share of the file read so far."""
    blocks: Iterator[Block] = field(default_factory=lambda: iter(()))

    def column(self, name: str) -> str:
        """Registers a column, and returns its folded name."""
        key = normalize_key(name) or "unnamed"
        self.names.setdefault(key, name.strip())
        self.check_width(len(self.names))
        return key

    def check_width(self, columns: int) -> None:
        """Raises InputError if a table may not have so many columns."""
        if columns > MAX_COLUMNS:
            raise InputError(f"{self.reading.source} has more than {MAX_COLUMNS:,} columns; export fewer.")


def record_blocks(table: Table, records: Iterable[tuple[Place, Record, int]]) -> Iterator[Block]:
    """The records as blocks, with a column for each key that one of a block's records has."""
    locations: list[Place] = []
    rows: list[Record] = []
    names: Record = {}
    total = 0
    for place, record, size in records:
        locations.append(place)
        rows.append(record)
        names |= record
        total += size
        if len(rows) >= BLOCK_ROWS or max(total, len(rows) * len(names) * CELL_SIZE) >= BLOCK_SIZE:
            yield _block(table, locations, rows, names, total)
            locations, rows, names, total = [], [], {}, 0
    if rows:
        yield _block(table, locations, rows, names, total)


def _block(table: Table, locations: list[Place], rows: list[Record], names: Iterable[str], size: int) -> Block:
    columns: dict[str, list[Any]] = {}
    for name in names:
        key, values = table.column(name), [row.get(name) for row in rows]
        columns[key] = list(map(_joined, columns[key], values, strict=False)) if key in columns else values
    return Block(locations, columns, size + len(rows) * len(columns) * CELL_SIZE)


def _joined(first: Any, second: Any) -> Any:
    """The cell of two columns whose names differ only in case or spacing."""
    if first is None or second is None:
        return second if first is None else first
    return [first, second]
