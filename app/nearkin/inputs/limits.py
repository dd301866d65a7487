"""Limits on files. Those on one document are in `nearkin.documents.document`."""

from collections import Counter
from typing import Literal

from nearkin.documents.document import MAX_METADATA_KEYS
from nearkin.inputs.errors import InputError

MB = 2**20
MAX_ROW_SIZE = 64 * MB
MAX_ROW_VALUES = 1_000_000
"""Cells, JSON objects and arrays, XML elements or list items in one record."""
MAX_COLUMNS = 10 * MAX_METADATA_KEYS
MAX_DEPTH = 100
"""Levels of JSON or XML in a file, or of parts in a mail message."""
MAX_PATH_LENGTH = 2_048
"""Characters in the names that lead to one value of JSON or XML."""
MAX_ARCHIVE_DEPTH = 3

Measure = Literal["bytes", "lines", "rows", "characters"]

EXPANSION: dict[Measure, tuple[int, int]] = {
    "bytes": (128 * MB, 200),
    "lines": (1_000_000, 20),
    "rows": (200_000, 1),
    "characters": (256 * MB, 400),
}
"""What any file may expand to, and what it may expand to for each byte of its own size if that is more."""


class Budget:
    """How much one file, with all that is packed inside it, has expanded to."""

    def __init__(self, name: str, size: int) -> None:
        self.name, self.size = name, size
        self._spent: Counter[Measure] = Counter()

    def limit(self, measure: Measure) -> int:
        """The most that the file may expand to."""
        least, ratio = EXPANSION[measure]
        return max(least, ratio * self.size)

    def spend(self, measure: Measure, amount: int) -> None:
        """Counts more of the file. Raises InputError past the limit."""
        self._spent[measure] += amount
        self.check(measure, self._spent[measure])

    def check(self, measure: Measure, total: int) -> None:
        """Raises InputError if a total that is known beforehand is past the limit."""
        if total > self.limit(measure):
            raise InputError(
                f"{self.name} expands past the limit for a file of its size, which is {self.limit(measure):,} "
                f"{measure}. If it is what you meant to import, unpack it or save it as CSV first."
            )
