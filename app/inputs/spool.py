"""A scratch file of values that are written once and read back in order."""

import marshal
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_LENGTH = struct.Struct("<Q")


class Spool:
    """Holds values made of Python's plain types. Only this process writes it, so marshal is safe."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._length = 0
        path.write_bytes(b"")

    def append(self, value: Any) -> None:
        """Adds a value at the end."""
        data = marshal.dumps(value)
        with self._path.open("ab") as file:
            file.write(_LENGTH.pack(len(data)))
            file.write(data)
        self._length += 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        with self._path.open("rb") as file:
            while head := file.read(_LENGTH.size):
                yield marshal.loads(file.read(_LENGTH.unpack(head)[0]))

    def remove(self) -> None:
        """Frees the disk space."""
        self._path.unlink()
