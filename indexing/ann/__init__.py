"""Approximate nearest-neighbour indexes over the dense part of the vectors. They only propose candidates."""

from importlib import import_module
from pathlib import Path
from typing import Protocol, Self

from indexing.arrays import Array, Floats, Ints
from indexing.model.vectors import Vectors

_BACK_ENDS = {
    "hnsw": ("faiss_index", "HnswIndex"),
    "ivf": ("faiss_index", "IvfIndex"),
    "nmslib": ("nmslib_index", "NmslibIndex"),
}
_LARGEST_SCANNED = 4000


class Index(Protocol):
    @classmethod
    def build(cls, vectors: Vectors) -> Self: ...

    @classmethod
    def load(cls, path: Path) -> Self: ...

    def save(self, path: Path) -> None: ...

    def search(self, query: Floats, count: int, depth: float, bitmap: Array | None, share: float) -> Ints:
        """About `count` rows near `query` (1, dimensions). The work grows with `depth`, from 1.

        `bitmap`, if given, has a bit set (lowest first) for the `share` of rows that are wanted.
        Other rows, and -1, may be among the result.
        """


def choose(name: str, documents: int) -> str:
    """IVF builds several times sooner than HNSW and, beside the postings, reaches the same recall."""
    if name == "auto":
        return "exact" if documents <= _LARGEST_SCANNED else "ivf"
    return name


def back_end(name: str) -> type[Index] | None:
    """None for "exact", which needs no index: the segment scans its rows."""
    if name == "exact":
        return None
    module, kind = _BACK_ENDS[name]
    index: type[Index] = getattr(import_module(f"{__name__}.{module}"), kind)
    return index
