"""Excel and OpenDocument workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineSheet, PasswordError

from nearkin.inputs.columns.number_formats import int_if_whole
from nearkin.inputs.errors import InputError, listed, quoted
from nearkin.inputs.formats.grid import HEADER_ROWS, Line, find_header, grid_blocks
from nearkin.inputs.formats.nested import as_json
from nearkin.inputs.formats.workbook_loading import fits_in_memory, load_sheets
from nearkin.inputs.limits import MB
from nearkin.inputs.options import InputOptions
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import CELL_SIZE, Table

_LEAST_MEMORY = 320 * MB
_MEMORY_RATIO = 100


def read(file: File, options: InputOptions) -> Iterator[Table]:
    """A table for the sheet that `--sheet` names, or else for each visible sheet that holds documents."""
    sheets, names = _load(file, options)
    headers = {name: _header(sheet, options) for name, sheet in sheets.items()}
    most = max((len(fields) for _, fields in headers.values()), default=0)
    # A sheet of notes or totals may have one known name in it, such as "Summary".
    chosen = [name for name, (_, fields) in headers.items() if len(fields) >= min(most, 2)][: None if most else 1]
    for name in chosen:
        source = f"{file.name}, sheet {quoted(name)}" if len(names) > 1 else file.name
        table = Table(Reading(source, "Excel", skip_bad_rows=options.skip_bad_rows))
        if name == chosen[0] and (left := [other for other in names if other not in chosen]):
            table.reading.notes.append(f"Sheets not read: {listed(left)}. Name one with --sheet to read it.")
        table.blocks = grid_blocks(table, _lines(sheets[name], _paddings(file, sheets[name]), table), headers[name][0])
        yield table


def _load(file: File, options: InputOptions) -> tuple[dict[str, CalamineSheet], list[str]]:
    """The sheets to choose from, and the names of all."""
    memory = _LEAST_MEMORY + _MEMORY_RATIO * file.budget.size
    too_large = InputError(
        f"{file.name} is damaged, or expands past the limit for a workbook of its size, {memory // MB:,} MB. "
        "A cell far from the table can cause that: Ctrl+End goes to the last one. Delete it, or save as CSV."
    )
    if not fits_in_memory(file.path, options.sheet, memory):
        raise too_large
    try:
        sheets, names = load_sheets(file.path, options.sheet)
    except PasswordError:
        raise InputError(f"{file.name} is protected by a password. Save a copy without one.") from None
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise too_large from None
        raise InputError(
            f"{file.name} is not a workbook, or is damaged ({error}). Save it again as .xlsx or CSV."
        ) from None
    if options.sheet and not sheets:
        raise InputError(f"{file.name} has no sheet {quoted(options.sheet)}. Its sheets are {listed(names)}.")
    for sheet in sheets.values():
        file.budget.check("characters", (sheet.total_height + 1) * sheet.width * CELL_SIZE)
    return {name: sheet for name, sheet in sheets.items() if sheet.start is not None}, names


def _header(sheet: CalamineSheet, options: InputOptions) -> tuple[int, set[str]]:
    """The header's row number, and the fields that it names."""
    filled = ((number, row) for number, row in enumerate(sheet.iter_rows(), 1) if any(row))
    rows = list(islice(filled, HEADER_ROWS)) or [(1, [])]
    index, fields = find_header([row for _, row in rows], options)
    return rows[index][0], fields


def _lines(sheet: CalamineSheet, paddings: dict[tuple[int, int], int], table: Table) -> Iterator[Line]:
    # A time of midnight comes as a bare date, which would stand for the whole day.
    timed = {index for row in sheet.iter_rows() for index, cell in enumerate(row) if type(cell) is datetime}
    last_column = (sheet.end or (0, 0))[1]
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells: list[Any] = []
        for index, cell in enumerate(row if row.count("") < len(row) else ()):
            if isinstance(cell, str):
                cells.append(cell.strip().replace("\r\n", "\n"))
            elif isinstance(cell, float):
                width = paddings.get((number, last_column + 2 - len(row) + index))
                cells.append(str(int_if_whole(cell)).zfill(width) if width else int_if_whole(cell))
            else:
                cells.append(f"{cell}T00:00:00" if type(cell) is date and index in timed else as_json(cell))
        table.done = number / (sheet.total_height + 1)
        yield number, cells, sum(len(cell) for cell in cells if isinstance(cell, str))


def _paddings(file: File, sheet: CalamineSheet) -> dict[tuple[int, int], int]:
    """The width of each number that is shown with leading zeros, by row and column from 1.

    calamine does not give number formats. openpyxl does, ten times slower, so it reads only a book that has such a one.
    """
    if not zipfile.is_zipfile(file.path):
        return {}
    with zipfile.ZipFile(file.path) as book:
        if "xl/styles.xml" not in book.namelist() or not re.search(rb'formatCode="00+"', book.read("xl/styles.xml")):
            return {}
    from openpyxl import load_workbook

    last_row, last_column = sheet.end or (0, 0)
    with file.path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        return {
            (cell.row, cell.column): len(cell.number_format)
            for row in load_workbook(stream, read_only=True, data_only=True)[sheet.name].iter_rows(
                1, last_row + 1, 1, last_column + 1
            )
            for cell in row
            if cell.value is not None and cell.row and cell.column and re.fullmatch("00+", cell.number_format)
        }
