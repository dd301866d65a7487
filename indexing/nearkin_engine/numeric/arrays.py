"""Array types, and the file that holds named arrays for memory-mapping."""

import mmap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Features = NDArray[np.uint32]
Mask = NDArray[np.bool_]

_ALIGNMENT = 64
_LARGEST_READ = 1 << 20
"""A small file is read instead of mapped, since a process may have only so many mappings."""


def save_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    """Writes `.npy` records one after another, each at a multiple of 64 bytes; the first lists the names."""
    with path.open("wb") as file:
        for array in (np.array(list(arrays)), *arrays.values()):
            contiguous = np.ascontiguousarray(array)
            npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(contiguous))
            file.write(contiguous.reshape(-1).view(np.uint8).data)
            file.write(bytes(-file.tell() % _ALIGNMENT))


def map_arrays(path: Path) -> dict[str, Array]:
    """The arrays of `save_arrays`, on pages that all processes share."""
    arrays = []
    with path.open("rb") as file:
        pages: mmap.mmap | bytearray
        if path.stat().st_size <= _LARGEST_READ:
            pages = bytearray(path.read_bytes())
        else:
            # Copy-on-write, though nothing writes: Numba would compile each kernel again for read-only arrays.
            pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY, trackfd=False)
        while file.tell() < len(pages):
            npy.read_magic(file)
            shape, _, dtype = npy.read_array_header_1_0(file)
            arrays.append(np.frombuffer(pages, dtype, int(np.prod(shape)), file.tell()).reshape(shape))
            end = file.tell() + arrays[-1].nbytes
            file.seek(end + -end % _ALIGNMENT)
    return dict(zip(arrays[0].tolist(), arrays[1:], strict=True))


def offsets_of(lengths: Array | list[int]) -> Ints:
    """Where runs of these lengths start when laid end to end, and where the last one ends."""
    if isinstance(lengths, list):
        return np.array([0, *accumulate(lengths)], np.int64)
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def unit_rows(matrix: Array) -> Floats:
    """The rows scaled to length 1; a zero row stays zero."""
    lengths = np.linalg.norm(matrix, axis=-1, keepdims=True)
    return np.asarray(matrix / np.maximum(lengths, 1e-12), np.float32)


@dataclass(frozen=True, slots=True)
class Strings:
    """Strings packed as UTF-8, so that they can be mapped."""

    utf8: NDArray[np.uint8]
    offsets: Ints

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        encoded = [string.encode() for string in strings]
        return cls(np.frombuffer(bytearray().join(encoded), np.uint8), offsets_of(list(map(len, encoded))))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return str(self.utf8.data[self.offsets[index] : self.offsets[index + 1]], "utf-8")

    def take(self, indices: Array) -> list[str]:
        data = self.utf8.data
        spans = zip(self.offsets[indices].tolist(), self.offsets[indices + 1].tolist(), strict=True)
        return [str(data[start:end], "utf-8") for start, end in spans]
