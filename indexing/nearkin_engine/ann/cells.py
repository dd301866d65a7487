"""An inverted file whose lists are the segment's own rows, kept cell by cell. faiss finds the cells.

It stores no vector twice, and reads each list in one sweep. A cell's centre also stands in for the dense score of any
of its rows, which tells the promising ones among those that the postings name.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.ann.index import FAR, STRIDE, Proposal, in_batches, lists_for, training_points
from nearkin_engine.numeric.arrays import Ints, map_arrays, offsets_of, save_arrays
from nearkin_engine.numeric.bits import Bits, append_members
from nearkin_engine.numeric.heap import INDEX, heapify, pop
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.scoring import Scores, dense_scores
from nearkin_engine.segments.selection import Selection
from nearkin_engine.vectors.vectors import Vectors
from nearkin_engine.vectors.weighting import from_floats

_ROWS = 400
"""What one unit of effort buys."""
_FAR_ROWS = 6
"""Far from a query the cells score much alike, so this many times more rows are read."""


@dataclass(frozen=True)
class Cells:
    """Cell i holds the rows from `offsets[i]` to `offsets[i + 1]`."""

    centres: Vectors
    offsets: Ints

    @classmethod
    def build(cls, rows: Rows) -> tuple[Rows, Self]:
        import faiss

        vectors, count = rows.vectors, lists_for(len(rows))
        points = training_points(vectors)
        means: Any = faiss.Kmeans(points.shape[1], count, niter=10, min_points_per_centroid=1, seed=0)
        means.train(points)
        cells = np.concatenate([means.assign(batch)[1] for batch in in_batches(vectors)]).astype(np.uint16)
        order = np.argsort(cells, kind="stable")
        centres = from_floats(means.centroids, vectors.dense.shape[1])
        return rows.take(order), cls(centres, offsets_of(np.bincount(cells, minlength=count)))

    @classmethod
    def load(cls, path: Path) -> Self:
        *centres, offsets = map_arrays(path).values()
        return cls(Vectors(*centres), offsets)

    def save(self, path: Path) -> None:
        save_arrays(path, self.centres._asdict() | {"cell_offsets": self.offsets})

    def propose(self, query: Vectors, effort: float, selection: Selection) -> Proposal:
        wanted = int(effort * _ROWS)
        rows, guesses = _nearest(query[:3], self.centres[:3], self.offsets, selection.bits, selection.share, wanted)
        return rows, self._cells, guesses

    @cached_property
    def _cells(self) -> NDArray[np.uint16]:
        """One for every STRIDE rows is near enough for a guess, and stays in the processor's cache."""
        return (self.offsets.searchsorted(np.arange(0, self.offsets[-1], STRIDE), "right") - 1).astype(np.uint16)


@kernel
def _nearest(query: Any, centres: Any, offsets: Ints, allowed: Bits, share: float, wanted: int) -> tuple[Ints, Scores]:
    """The allowed rows of the best cells, until there are `wanted`; and each cell's score."""
    size = len(offsets) - 1
    scores = dense_scores(query, centres, np.arange(size))
    heap = np.empty(size, np.int64)
    largest = 0
    for cell in range(size):
        heap[cell] = int64(scores[cell]) << 32 | cell
        largest = max(largest, offsets[cell + 1] - offsets[cell])
    heapify(heap, size)
    rows = np.empty((_FAR_ROWS if len(allowed) else 1) * wanted + largest + 1, np.int64)
    count = passed = int64(0)
    most = wanted
    while size and count < most:
        cell = pop(heap, size) & INDEX
        size -= 1
        first, end = offsets[cell], offsets[cell + 1]
        if len(allowed):
            count = append_members(allowed, first, end, rows, count)
        else:
            for row in range(first, end):
                rows[count + row - first] = row
            count += end - first
        passed += end - first
        if passed > 2 * wanted and count * FAR < passed * share:
            most = _FAR_ROWS * wanted
    return rows[:count], scores
