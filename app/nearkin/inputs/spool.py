"""A scratch file of values that are written once and read back by position."""

import marshal
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

Extent = tuple[int, int]
"""Where a value lies: its offset and its length in bytes."""


class Spool:
    """Holds values made of Python's plain types. Only this process writes it, so marshal is safe."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("w+b")

    def put(self, value: Any) -> Extent:
        """Adds a value at the end."""
        offset = self._file.seek(0, os.SEEK_END)
        length = self._file.write(marshal.dumps(value))
        self._file.flush()
        return offset, length

    def get(self, extent: Extent) -> Any:
        """The value that was put there."""
        self._file.seek(extent[0])
        return marshal.loads(self._file.read(extent[1]))

    def close(self) -> None:
        """Closes the file. Bytes that a full disk would not take have been reported by `put`."""
        with suppress(OSError):
            self._file.close()
