"""Finding the table in a sheet or CSV file: its header below any title rows, and its end above any footer."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from nearkin.inputs.columns.date_formats import split_zone
from nearkin.inputs.columns.names import fields_named, has_text, recognise
from nearkin.inputs.errors import InputError, MissingColumnError, quoted
from nearkin.inputs.options import InputOptions
from nearkin.inputs.tables import BLOCK_ROWS, BLOCK_SIZE, CELL_SIZE, Block, Table

Line = tuple[int, list[Any], int]
"""A row's number, its cells ("" where empty), and its size in characters."""

HEADER_ROWS = 40
"""The header is looked for among this many rows."""

_FOOTER_ROWS = 5
_TOTAL = re.compile(r"(?:(?:grand )?totals?|итого|всего|iš viso|viso)(?: \w+)??[:\s]*[\d\s.,]*", re.IGNORECASE)
_REMARK = re.compile(
    r"time ?zone:.*|часовой пояс:.*|laiko juosta:.*|\(\d+ rows?(?: affected)?\)|```"
    r"|(?:generated|exported|сформирован|выгружен|sugeneruota|eksportuota)\w*:? .*\d\d.*",
    re.IGNORECASE,
)
_ZONE = re.compile(r"(?:time ?zone|часовой пояс|laiko juosta):?\s+([\w/+-]+)", re.IGNORECASE)


def _filled(cells: Sequence[Any]) -> int:
    return len(cells) - cells.count("")


def find_header(rows: Sequence[list[Any]], options: InputOptions) -> tuple[int, set[str]]:
    """The index of the header among a file's first rows, and the fields that it names."""
    best: tuple[int, set[str]] | None = None
    widest = 0
    for index, cells in enumerate(rows):
        fields = fields_named(cells, options)
        # One known name may be a value, such as the type "Question", unless all that stands above it is narrower.
        credible = has_text(fields) and (len(fields) > 1 or _filled(cells) > widest)
        # A later row takes over only if it is clearly the better header: wider, or made of nothing but known names.
        better = best is not None and (_filled(cells) > _filled(rows[best[0]]) or len(fields) == _filled(cells))
        if credible and (best is None or (better and len(fields) > len(best[1]))):
            best = index, fields
        widest = max(widest, _filled(cells))
    return best or (next((index for index, cells in enumerate(rows) if _filled(cells) * 2 > widest), 0), set())


def grid_blocks(table: Table, lines: Iterator[Line], header_at: int) -> Iterator[Block]:
    """The blocks below the header, which is the first row numbered `header_at` or more."""
    above = 0
    for number, header, _ in lines:
        if number >= header_at:
            break
        above += _filled(header) > 0
        _note_zone(table, header)
    else:
        return
    if above:
        table.reading.notes.append(f"The header is in {table.reading.place(number)}; what is above it is not read.")
    if "\udcff" in _words(header):
        raise InputError(f"{table.reading.source} is not {table.reading.encoding}. Name its encoding with --encoding.")
    if header and re.fullmatch(r"[1-9]\d*", str(header[0])) and sum(bool(recognise(str(name))) for name in header) < 2:
        raise MissingColumnError(
            f"{table.reading.source} has no header: it starts with {quoted(_words(header))}. "
            "Add a first row that names the columns, such as id,title,text."
        )
    table.check_width(len(header))
    keys = [table.column(str(name)) if name != "" else "" for name in header]
    width, named = len(keys), max((index for index, key in enumerate(keys, 1) if key), default=0)
    table.last_column = keys[-1]

    locations: list[int | str] = []
    rows: list[list[Any]] = []
    total = 0
    for number, cells, size in _above_footer(table, lines, width):
        if len(cells) != width:
            if len(cells) < named or _filled(cells[width:]):
                table.reading.reject(number, _width_fault(len(cells), named))
                continue
            cells = (cells + [""] * width)[:width]
        if cells == header:
            table.reading.skip(number, "it repeats the header")
            continue
        locations.append(number)
        rows.append(cells)
        total += size + CELL_SIZE * width
        if len(rows) >= BLOCK_ROWS or total >= BLOCK_SIZE:
            yield Block(locations, _columns(table, keys, rows), total)
            locations, rows, total = [], [], 0
    if rows:
        yield Block(locations, _columns(table, keys, rows), total)


def _width_fault(found: int, width: int) -> str:
    cause = "it may be cut short" if found < width else "a separator in a cell may lack quotes around it"
    return f"it has {found} cell{'s' * (found != 1)} where the header has {width}; {cause}"


def _columns(table: Table, keys: list[str], rows: list[list[Any]]) -> dict[str, list[Any]]:
    """The rows by column. Columns of one name become one column of lists."""
    groups: dict[str, list[tuple[Any, ...]]] = {}
    for index, (key, cells) in enumerate(zip(keys, zip(*rows, strict=True), strict=True)):
        if key or _filled(cells):
            groups.setdefault(key or table.column(f"column {index + 1}"), []).append(cells)
    return {
        key: list(group[0])
        if len(group) == 1
        else [[cell for cell in cells if cell != ""] for cells in zip(*group, strict=True)]
        for key, group in groups.items()
    }


def _above_footer(table: Table, lines: Iterable[Line], width: int) -> Iterator[Line]:
    """The rows that are neither empty nor part of a footer."""
    last: deque[tuple[Line, bool]] = deque()
    gap = False
    for line in lines:
        if not _filled(line[1]):
            gap = True
            continue
        last.append((line, gap))
        gap = False
        if len(last) > _FOOTER_ROWS:
            yield last.popleft()[0]
    footer: list[Line] = []
    while last and _is_footer(last[-1][0][1], width, after_gap=last[-1][1]):
        footer.insert(0, last.pop()[0])
    yield from (line for line, _ in last)
    for number, cells, _ in footer:
        _note_zone(table, cells)
        table.reading.skip(number, f"it is a footer: {quoted(_words(cells))}")


def _is_footer(cells: list[Any], width: int, *, after_gap: bool) -> bool:
    if width < 2 or len(_words(cells)) > 300:
        return False
    first, *rest = (str(cell) for cell in cells if cell != "")
    if _ZONE.fullmatch(first) and split_zone(first)[1]:
        return True
    if _TOTAL.fullmatch(first) and not any(character.isalpha() for character in chain(*rest)):
        return True
    return not rest and (_REMARK.fullmatch(first) is not None or (after_gap and len(cells) == 1 and " " in first))


def _words(cells: list[Any]) -> str:
    return " ".join(str(cell) for cell in cells if cell != "")


def _note_zone(table: Table, cells: list[Any]) -> None:
    if (found := _ZONE.search(_words(cells))) and (zone := split_zone(f" {found[1]}")[1]):
        table.zone = zone
        table.reading.notes.append(f"Times are in {found[1]}, as the file says.")
