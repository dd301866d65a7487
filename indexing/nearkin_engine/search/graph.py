"""The nearest neighbours of many documents at once, by the kernels that serve queries."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nearkin_engine import ann
from nearkin_engine.ann.cells import Cells, _nearest
from nearkin_engine.ann.index import STRIDE
from nearkin_engine.numeric.arrays import Floats, Ints
from nearkin_engine.numeric.bits import Bits, bits_of
from nearkin_engine.numeric.kernels import kernel
from nearkin_engine.numeric.parallel import map_ahead
from nearkin_engine.retrieval import top_k
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.search.subset import Subset
from nearkin_engine.vectors.vectors import SCORE_UNIT, Vectors

NO_NEIGHBOUR = -1
_BATCH = 256
_POSTINGS, _PROPOSED, _SHORTLIST, _RESCORED = 3000, 400, 120, 28
"""What one unit of effort buys, for ten neighbours."""
_LARGEST_SCANNED = 1000
_COPIED_PER_QUERY = 50
_MOST_DENSE_SCORES = 6_000_000


class Graph(NamedTuple):
    """Both are (queries, k), best first. A row with too few matches ends in NO_NEIGHBOUR, with a score of 0."""

    neighbours: NDArray[np.int32]
    scores: Floats


@dataclass(frozen=True)
class _Part:
    """A segment, the rows that may be found in it, and each row's position in the subset."""

    segment: LocalSegment
    rows: Ints
    allowed: Bits
    positions: NDArray[np.int32]
    queries: int

    @classmethod
    def of(cls, segment: LocalSegment, rows: Ints, start: int, queries: int) -> Self:
        """The segment is searched in place, unless so many queries come that a copy of the rows repays its making."""
        size, positions = len(segment.rows), np.arange(start, start + len(rows))
        index_name = ann.choose("auto", min(len(rows), queries))
        is_quick = index_name == "exact" or isinstance(segment.index, Cells)
        if not is_quick or (2 * len(rows) < size and len(rows) < _COPIED_PER_QUERY * queries):
            # An index puts the rows in its own order, so they carry their positions in place of change numbers.
            numbered = replace(segment.rows.take(rows), changes=positions)
            copy = LocalSegment.of(numbered, segment.known_features, index_name)
            return cls(copy, np.arange(len(rows)), np.zeros(0, np.uint64), copy.rows.changes.astype(np.int32), queries)
        by_row = np.full(size, NO_NEIGHBOUR, np.int32)
        by_row[rows] = positions
        return cls(
            segment, rows, np.zeros(0, np.uint64) if len(rows) == size else bits_of(by_row >= 0), by_row, queries
        )

    def search(self, queries: Vectors, own: Ints, k: int, effort: float) -> Graph:
        segment, index = self.segment, self.segment.index
        arrays = tuple(segment.rows.vectors), tuple(segment.postings), segment.ranks, segment.by_rank
        scratch = np.zeros(len(segment.rows) + 1, np.int32), np.zeros(segment.known_features + 1, np.int16)
        effort *= max(1.0, k / 10) ** 0.75
        # With no cells every row is proposed, and with no budget every row is scored exactly.
        centres, offsets = (index.centres, index.offsets) if isinstance(index, Cells) else (queries, np.zeros(0, "i8"))
        budget = int(effort * _POSTINGS) if len(self.rows) > effort * _LARGEST_SCANNED else 0
        sizes = (
            budget,
            int(effort * _PROPOSED),
            max(int(effort * _SHORTLIST), 4 * k),
            max(int(effort * _RESCORED), 2 * k),
        )
        # Where there are too many rows and queries for that, the postings alone name the candidates.
        is_small = ann.choose("auto", len(self.rows)) == "exact" or not len(queries.features)
        is_scanned = not budget or is_small or len(self.rows) * self.queries <= _MOST_DENSE_SCORES
        targets = self.rows if is_scanned else self.rows[:0], len(self.rows), self.allowed, self.positions
        return Graph(*_search_each(tuple(queries), own, arrays, targets, centres[:3], offsets, k, sizes, *scratch))


class NeighbourSearch:
    """Finds neighbours among the documents of a subset, by the dot products of their vectors.

    The search is approximate, and `effort` scales its work. `queries` says how many will be asked, if not one for
    each document.
    """

    def __init__(self, subset: Subset, effort: float = 1.0, queries: int | None = None) -> None:
        self._subset, self._effort = subset, effort
        starts, queries = subset.offsets[:-1].tolist(), len(subset) if queries is None else queries
        self._parts = [_Part.of(*part, start, queries) for part, start in zip(subset.parts, starts, strict=True)]

    def graph(self, k: int, positions: Ints | None = None) -> Graph:
        """The `k` nearest others of every document, or of those at these positions."""
        count = len(self._subset) if positions is None else len(positions)
        graph = Graph(np.empty((count, k), np.int32), np.empty((count, k), np.float32))
        for start, batch in zip(range(0, count, _BATCH), self.batches(k, positions), strict=True):
            graph.neighbours[start : start + _BATCH], graph.scores[start : start + _BATCH] = batch
        return graph

    def batches(self, k: int, positions: Ints | None = None) -> Iterator[Graph]:
        """The same, some hundreds of rows at a time, computed on all cores."""
        wanted = np.arange(len(self._subset)) if positions is None else positions
        batches = (wanted[start : start + _BATCH] for start in range(0, len(wanted), _BATCH))
        return map_ahead(lambda batch: self.nearest(self._subset.take(batch).vectors, k, batch), batches)

    def nearest(self, queries: Vectors, k: int, own: Ints | None = None) -> Graph:
        """The neighbours of any vectors. `own` gives for each query a position to pass over."""
        own = np.full(len(queries.dense), NO_NEIGHBOUR) if own is None else own
        found = [part.search(queries, own, k, self._effort) for part in self._parts]
        if len(found) == 1:
            return found[0]
        neighbours, scores = (np.hstack(each) for each in zip(*found, strict=True))
        best = np.lexsort((neighbours < 0, -scores))[:, :k]
        return Graph(np.take_along_axis(neighbours, best, 1), np.take_along_axis(scores, best, 1))


@kernel
def _search_each(
    queries: Any,
    own: Ints,
    segment: Any,
    targets: Any,
    centres: Any,
    cell_offsets: Ints,
    k: int,
    sizes: Any,
    sums: NDArray[np.int32],
    lookup: NDArray[np.int16],
) -> tuple[NDArray[np.int32], Floats]:
    dense, pretrained, scales, offsets, features, weights = queries
    every_row, size, allowed, positions = targets
    budget, wanted, shortlist, least = sizes
    neighbours = np.full((len(own), k), NO_NEIGHBOUR, np.int32)
    scores = np.zeros((len(own), k), np.float32)
    nothing = np.zeros(0, np.int64)
    cells = np.empty(len(positions) // STRIDE + 1 if len(cell_offsets) else 0, np.uint16)
    for cell in range(len(cell_offsets) - 1):
        cells[cell_offsets[cell] // STRIDE : cell_offsets[cell + 1] // STRIDE + 1] = cell
    for i in range(len(own)):
        start, end = offsets[i], offsets[i + 1]
        query = (
            dense[i : i + 1],
            pretrained[i : i + 1],
            scales[i : i + 1],
            offsets,
            features[start:end],
            weights[start:end],
        )
        if not budget:
            rows, found = top_k.scan(query, segment, every_row, nothing, k + 1, sums)
        else:
            proposed, guesses = every_row, np.zeros(0)
            if len(cells):
                proposed, guesses = _nearest(query[:3], centres, cell_offsets, allowed, size / len(positions), wanted)
            proposal = proposed, cells, guesses
            rows, found, _ = top_k.search(
                query, segment, allowed, nothing, proposal, k + 1, budget, shortlist, least, sums, lookup
            )
        count = 0
        for j in range(len(rows)):
            if positions[rows[j]] != own[i] and count < k:
                neighbours[i, count], scores[i, count] = positions[rows[j]], found[j] / SCORE_UNIT
                count += 1
    return neighbours, scores
