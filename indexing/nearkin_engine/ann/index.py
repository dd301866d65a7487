"""What a segment asks of an index, and how a library's nearest-neighbour search gives it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Floats, Ints
from nearkin_engine.numeric.bits import Bits, among
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.selection import Selection
from nearkin_engine.vectors.vectors import Vectors

Proposal = tuple[Ints, NDArray[np.uint16], NDArray[np.float64]]
"""Distinct allowed rows. Then, if the index can guess rows' dense scores: the cell of every STRIDE rows, and each
cell's guess."""
STRIDE = 16

FAR = 4
"""A filter leads far from a query if it allows this many times fewer of the query's neighbours than of all rows."""

_NO_GUESS = np.zeros(0, np.uint16), np.zeros(0)
_NEIGHBOURS = 26
"""What one unit of effort buys."""
_POINTS_TO_A_LIST = 40
_BATCH = 50_000


class Index(Protocol):
    @classmethod
    def build(cls, rows: Rows) -> tuple[Rows, Self]:
        """The rows, in the order in which the segment must keep them, and their index."""

    @classmethod
    def load(cls, path: Path) -> Self: ...

    def save(self, path: Path) -> None: ...

    def propose(self, query: Vectors, effort: float, selection: Selection) -> Proposal:
        """Rows whose dense part is near that of the one row of `query`. The work grows with `effort`, from 1."""


def without_estimates(rows: Ints) -> Proposal:
    return rows, *_NO_GUESS


def lists_for(rows: int) -> int:
    """How many lists an inverted file has."""
    return max(1, min(rows // _POINTS_TO_A_LIST, round(1.5 * math.sqrt(rows))))


def training_points(vectors: Vectors) -> Floats:
    """A sample that is large enough to find the centres of those lists."""
    rows = len(vectors.dense)
    return vectors.floats(np.sort(np.random.default_rng(0).permutation(rows)[: _POINTS_TO_A_LIST * lists_for(rows)]))


def in_batches(vectors: Vectors) -> Iterator[Floats]:
    return (vectors.floats(slice(start, start + _BATCH)) for start in range(0, len(vectors.dense), _BATCH))


class LibraryIndex(ABC):
    @abstractmethod
    def nearest(self, query: Floats, count: int, depth: float, allowed: Bits | None, share: float) -> Ints:
        """About `count` distinct rows near `query` (1, dimensions). Other rows than `allowed`, and -1, may be there.

        `allowed`, if given, holds this `share` of the rows near the query.
        """

    def propose(self, query: Vectors, effort: float, selection: Selection) -> Proposal:
        dense, count = query.floats(), int(effort * _NEIGHBOURS)
        nearest = self.nearest(dense, count, effort, None, 1.0)
        if not len(selection.bits):
            return without_estimates(nearest[nearest >= 0])
        allowed = among(selection.bits, nearest)
        share = len(allowed) / count
        if share > 0.7 or not selection.is_narrow:
            return without_estimates(allowed)
        if share < selection.share / FAR:
            # These indexes cannot rank what lies far away.
            return without_estimates(selection.rows())
        return without_estimates(among(selection.bits, self.nearest(dense, count, effort, selection.bits, share)))
