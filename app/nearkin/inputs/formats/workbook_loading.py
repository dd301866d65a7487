"""Loading a workbook's sheets, first in a process of its own with a cap on memory.

calamine holds every cell between a sheet's corners, so one stray cell far from the table can take all the memory, and
it aborts the process when none is left. This file is also that process's script, and so imports nothing of nearkin.
"""

import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def load_sheets(path: Path, wanted: str | None) -> tuple[dict[str, CalamineSheet], list[str]]:
    """The sheet of this name, or else the visible ones; and the names of all."""
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        chosen = [
            sheet.name
            for sheet in found
            if (sheet.name.casefold() == wanted.casefold() if wanted else sheet.visible == SheetVisibleEnum.Visible)
        ]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in chosen}
    return sheets, [sheet.name for sheet in found]


def fits_in_memory(path: Path, wanted: str | None, memory: int) -> bool:
    """Whether `load_sheets` returns or raises CalamineError within so many bytes."""
    command = [sys.executable, "-P", __file__, str(path), wanted or "", str(memory)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode == 0


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A lower cap may be in force already, and macOS takes none.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[3]),) * 2)
    with suppress(CalamineError):
        load_sheets(Path(sys.argv[1]), sys.argv[2])
