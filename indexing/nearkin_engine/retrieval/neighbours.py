"""The neighbour graph of a sample, found by the search that serves queries."""

import numpy as np

from nearkin_engine import ann
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.numeric.parallel import map_ahead
from nearkin_engine.records import Record
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.segments.rows import NO_CLUSTER, Rows
from nearkin_engine.vectors.vectors import Vectors

_EFFORT = 1.0


def segment_of(vectors: Vectors, known_features: int, index_name: str = "exact") -> LocalSegment:
    """A segment of bare vectors, whose ids and change numbers are their positions among those."""
    records = [Record(str(row), row, "", "") for row in range(len(vectors.dense))]
    return LocalSegment.of(Rows.of(records, vectors, np.full(len(records), NO_CLUSTER)), known_features, index_name)


def nearest_rows(vectors: Vectors, k: int, known_features: int) -> Ints:
    """(rows, k): each row's nearest others. A row with too few matches stands in for the missing ones itself."""
    count = len(vectors.dense)
    neighbours = np.repeat(np.arange(count)[:, None], k, axis=1)
    segment = segment_of(vectors, known_features, ann.choose("auto", count))
    everything, positions = segment.select(()), segment.rows.changes
    effort = _EFFORT if segment.index else None

    def fill(start: int) -> None:
        for row in range(start, min(count, start + 500)):
            found, _ = segment.top(segment.rows.vectors.row(row), k, everything, np.array([row]), effort)
            neighbours[positions[row], : len(found)] = positions[found]

    for _ in map_ahead(fill, range(0, count, 500)):
        pass
    return neighbours
