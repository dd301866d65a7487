"""CSV and TSV."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple, TextIO

from nearkin.documents.document import MAX_TEXT_LENGTH
from nearkin.inputs.decoding import open_text, text_encoding
from nearkin.inputs.errors import InputError, NotTextError
from nearkin.inputs.formats.grid import HEADER_ROWS, Line, find_header, grid_blocks
from nearkin.inputs.limits import MAX_ROW_SIZE, MAX_ROW_VALUES, MB
from nearkin.inputs.options import InputOptions
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import Block, Table

_ONE_COLUMN = "\x1f"
_MOST_REREAD = 500_000
"""Lines that may be read again after faults in the quoting, beyond twenty for each line of the file."""
_FORMATS = {
    ",": "CSV",
    ";": "CSV with semicolons",
    "\t": "TSV",
    "|": "CSV with bars",
    _ONE_COLUMN: "CSV of one column",
}


class Dialect(NamedTuple):
    """How a file is written, and what its header looks like when read that way."""

    delimiter: str
    escape: str | None
    header_at: int
    width: int
    fields: set[str]
    regular: float
    """The share of the first rows that are as wide as the header."""


def read(file: File, options: InputOptions) -> Iterator[Table] | None:
    """The file's table, or None if it is a `.txt` that holds none. Rows are numbered by their first line."""
    reading = Reading(file.name, "empty file", unit="line", skip_bad_rows=options.skip_bad_rows)
    try:
        encoding = options.encoding or text_encoding(file, reading)
    except NotTextError:
        if file.inside and file.suffix == ".txt":
            return None
        raise
    with open_text(file.path, encoding) as text:
        start = text.read(2**18)
    if not start.strip():
        return None if file.suffix == ".txt" else iter([Table(reading)])
    dialect = _sniff(start, options)
    if file.suffix == ".txt":
        tabbed = dialect.delimiter == "\t" and not file.inside
        if dialect.regular < 0.5 or not (len(dialect.fields) > 1 or (tabbed and dialect.width > 1)):
            return None
    reading.form, reading.encoding = _FORMATS.get(dialect.delimiter, "CSV"), encoding
    table = Table(reading)
    table.blocks = _blocks(file, encoding, dialect, table)
    return iter([table])


def _sniff(start: str, options: InputOptions) -> Dialect:
    """The dialect under which a file's header names the most fields, and then its first rows are most regular."""
    stated = re.match(r'"?sep=([^\w"])"?\n', start, re.IGNORECASE)
    escapes = (None, "\\") if '\\"' in start else (None,)
    trials = [_try(start, mark, escape, options) for mark in (stated[1] if stated else ",;\t|") for escape in escapes]
    best = max(trials, key=lambda trial: (len(trial.fields), trial.width > 1, trial.regular, trial.width))
    # In a list with no separator in its header, commas are part of the text.
    return best if best.width > 1 else _try(start, _ONE_COLUMN, best.escape, options)


def _try(start: str, delimiter: str, escape: str | None, options: InputOptions) -> Dialect:
    faults: list[int] = []
    dialect = Dialect(delimiter, escape, 0, 0, set(), 0)
    lines = _lines(io.StringIO(start), dialect, lambda at, _: faults.append(at), Table(Reading("", "")))
    rows: list[Line] = []
    with suppress(InputError):
        rows.extend(islice((line for line in lines if any(line[1])), 5 * HEADER_ROWS))
    if not rows:
        return Dialect(delimiter, escape, 1, 0, set(), 0)
    index, fields = find_header([cells for _, cells, _ in rows[:HEADER_ROWS]], options)
    number, header, _ = rows[index]
    regular = sum(len(cells) == len(header) for _, cells, _ in rows[index:]) / (len(rows) - index + len(faults))
    return Dialect(delimiter, escape, number, len(header), fields, regular)


def _blocks(file: File, encoding: str, dialect: Dialect, table: Table) -> Iterator[Block]:
    def reject(number: int, cause: str) -> None:
        if number >= dialect.header_at:
            table.reading.reject(number, cause)

    size = max(file.path.stat().st_size, 1)
    with open_text(file.path, encoding) as text:
        for block in grid_blocks(table, _lines(text, dialect, reject, table), dialect.header_at):
            table.done = text.buffer.tell() / size
            yield block


def _lines(text: TextIO, dialect: Dialect, reject: Callable[[int, str], None], table: Table) -> Iterator[Line]:
    """The rows. After a fault in the quoting, reading resumes on the next line, so one bad row costs one row."""
    csv.field_size_limit(MAX_TEXT_LENGTH)
    number, size, separators, reread = 1, 0, 0, 0
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        nonlocal size, separators
        while line := again.popleft() if again else text.readline(MAX_ROW_SIZE + 1):
            size += len(line)
            if size > MB:
                separators = (separators if size - len(line) > MB else 0) + line.count(dialect.delimiter)
                if size > MAX_ROW_SIZE or separators > 5 * MAX_ROW_VALUES:
                    raise InputError(
                        f"{table.reading.source}, line {number}: the row is past the limit of "
                        f"{MAX_ROW_SIZE // MB} MB, or has millions of cells."
                    )
            taken.append(line)
            yield line

    style: dict[str, Any] = {"delimiter": dialect.delimiter, "escapechar": dialect.escape, "skipinitialspace": True}
    while True:
        try:
            for cells in csv.reader(feed(), strict=True, **style):
                if taken[-1][-1] != "\n" and cells and not _is_quoted(cells[-1], taken):
                    table.unterminated = number
                yield number, list(map(str.strip, cells)), size
                number, size = number + len(taken), 0
                taken.clear()
            return
        except csv.Error as error:
            if mended := _parse_leniently(taken, dialect, style):
                yield number, list(map(str.strip, mended)), size
            else:
                reject(number, _cause(error))
            reread += len(taken) - 1
            if reread > _MOST_REREAD + 20 * number:
                raise InputError(f"{table.reading.source}, line {number}: too many quotes are never closed.") from None
            again.extendleft(reversed(taken[1:]))
            number, size = number + 1, 0
            taken.clear()


def _is_quoted(last_cell: str, lines: list[str]) -> bool:
    """Whether the row ends with a quote that closes its last cell, and is no part of it."""
    row = "".join(lines)
    return row.endswith('"') and not (last_cell.endswith('"') and row.endswith(last_cell))


def _parse_leniently(lines: list[str], dialect: Dialect, style: dict[str, Any]) -> list[str] | None:
    """The cells of a line that has spaces after a closing quote, or whose quotes are just part of its text."""
    line, mark = lines[0].rstrip("\n"), dialect.delimiter
    if len(line) > MAX_TEXT_LENGTH:
        return None
    try:
        cells = next(csv.reader([re.sub(rf'" +(?={re.escape(mark)}|$)', '"', line)], strict=True, **style))
    except csv.Error:
        cells = line.split(mark)
        balanced = all(cell.count('"') % 2 == 0 for cell in cells)
        # Databases write TSV with no quoting at all; but a last line with an open quote is a truncated file.
        if not (balanced or (mark == "\t" and len(lines) > 1 and lines[1].count(mark) == len(cells) - 1)):
            return None
    return cells if len(cells) == dialect.width else None


def _cause(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell is past the limit of {MAX_TEXT_LENGTH:,} characters, or a quote is never closed"
    if "end of data" in str(error):
        return "a quote is never closed; the file may be truncated"
    return "a quote is not closed, or a quote inside a cell is not doubled"
