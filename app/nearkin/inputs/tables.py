"""What every form is read into: a table, delivered as blocks of columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, NamedTuple

from nearkin.documents.document import MAX_METADATA_KEYS, normalize_key
from nearkin.inputs.errors import InputError
from nearkin.inputs.paging import Page
from nearkin.inputs.reading import Reading

BLOCK_ROWS = 1_000
BLOCK_SIZE = 1_000_000
"""A block ends once it has this many rows, or about this many characters."""

MAX_ROW_SIZE = 64 * 2**20
MAX_COLUMNS = 10 * MAX_METADATA_KEYS


class Block(NamedTuple):
    """Consecutive rows. Columns go by folded name, each as long as `places`; None and "" are empty cells."""

    places: list[int | str]
    columns: dict[str, list[Any]]


@dataclass
class Table:
    """What the file says about itself is complete only once `blocks` is exhausted."""

    reading: Reading
    typed: bool = False
    """Whether the form tells numbers from text, so that "12" is meant as text."""
    replaces: bool = False
    """Whether a row in the shape of a document replaces the stored one wholly."""
    labels: dict[str, str] = field(default_factory=dict)
    """Where the reader itself makes the columns: what each field is taken from, for the reading."""
    names: dict[str, str] = field(default_factory=dict)
    """Each column's name as the file spells it, by its folded name."""
    zone: tzinfo | None = None
    """The time zone that the file itself states."""
    wrapper: str = ""
    """The key under which the file keeps its records, such as `tickets`."""
    pages: list[Page] = field(default_factory=list)
    """What the file says about further records, if it is made of an API's pages."""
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
        if len(self.names) > MAX_COLUMNS:
            raise InputError(f"{self.reading.source} has more than {MAX_COLUMNS:,} columns; export fewer.")
        return key


def record_blocks(table: Table, records: Iterable[tuple[int | str, dict[str, Any], int]]) -> Iterator[Block]:
    """Blocks from (place, record, size in characters)."""
    places: list[int | str] = []
    rows: list[dict[str, Any]] = []
    total = 0
    for place, record, size in records:
        places.append(place)
        rows.append(record)
        total += size
        if len(rows) >= BLOCK_ROWS or total >= BLOCK_SIZE:
            yield Block(places, _columns(table, rows))
            places, rows, total = [], [], 0
    if rows:
        yield Block(places, _columns(table, rows))


def _columns(table: Table, rows: list[dict[str, Any]]) -> dict[str, list[Any]]:
    seen: dict[str, Any] = {}
    for row in rows:
        seen |= row
    columns: dict[str, list[Any]] = {}
    for name in seen:
        key, values = table.column(name), [row.get(name) for row in rows]
        columns[key] = list(map(_joined, columns[key], values, strict=False)) if key in columns else values
    return columns


def _joined(first: Any, second: Any) -> Any:
    """The cell of two columns whose names differ only in case or spacing."""
    if first is None or second is None:
        return second if first is None else first
    return [first, second]
