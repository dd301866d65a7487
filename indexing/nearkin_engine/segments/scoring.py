"""Exact scores of rows, in SCORE_UNITs, and the heap that keeps the best of them.

Tuples of arrays arrive as plain tuples, which Numba recognises far sooner than named ones. A query or a segment is
the first three fields of its `Vectors`, or all six.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Hashes, Ints
from nearkin_engine.numeric.hashtable import empty_table, insert, value_of
from nearkin_engine.numeric.heap import INDEX, pop, sift
from nearkin_engine.numeric.kernels import int64, kernel, prefetch
from nearkin_engine.text.features import UNKNOWN
from nearkin_engine.vectors.vectors import SCORE_UNIT, SPARSE_UNIT

Int32s = NDArray[np.int32]
Scores = NDArray[np.float64]

SPARSE_SCORE = SCORE_UNIT / SPARSE_UNIT**2
VACANT = 1 << 62
"""Fills a heap of the best rows, whose keys are negated (score, rank) pairs, so that the worst is on top."""

_AHEAD = 16


@kernel
def dense_scores(query: Any, vectors: Any, rows: Ints) -> Scores:
    scores = np.zeros(len(rows))
    for part in range(2):
        matrix, scales = vectors[1] if part else vectors[0], vectors[2]
        vector, scale = (query[1] if part else query[0])[0], np.float64(query[2][0, part])
        width, flat = len(vector), matrix.reshape(-1)
        for i in range(len(rows) if scale else 0):
            if i + _AHEAD < len(rows):
                prefetch(scales, 2 * rows[i + _AHEAD])
                for line in range(0, width, 64):
                    prefetch(flat, rows[i + _AHEAD] * width + line)
            start = np.uint64(rows[i] * width)
            product = np.int32(0)
            for j in range(np.uint64(width)):
                product = np.int32(product + np.int32(vector[j]) * np.int32(flat[start + np.uint64(j)]))
            scores[i] += product * (scale * scales[np.uint64(rows[i]), part]) * SCORE_UNIT
    return scores


@kernel
def spread(query: Any, lookup: NDArray[np.int16]) -> Hashes:
    """Writes the query's weights into `lookup` at its known features, and returns a table of the others."""
    features, weights = query[4], query[5]
    count = int64(0)
    for feature in features:
        count += feature >= UNKNOWN
    unknown = empty_table(count)
    for i, feature in enumerate(features):
        if feature < UNKNOWN:
            lookup[feature] = weights[i]
        else:
            insert(unknown, np.uint64(feature), int64(weights[i]))
    return unknown


@kernel
def clear(query: Any, lookup: NDArray[np.int16]) -> None:
    for feature in query[4]:
        if feature < UNKNOWN:
            lookup[feature] = 0


@kernel
def sparse_product(vectors: Any, row: int, lookup: NDArray[np.int16], unknown: Hashes) -> int:
    """With the query that has been spread."""
    offsets, features, weights = vectors[3], vectors[4], vectors[5]
    product = 0
    for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
        if features[at] < UNKNOWN:
            product += lookup[features[at]] * weights[at]
        else:
            product += max(0, value_of(unknown, np.uint64(features[at]))) * weights[at]
    return product


@kernel
def offer(best: Ints, dense: float, sparse: int, ranks: Int32s, row: int) -> None:
    score = min(SCORE_UNIT, int64(np.floor(dense + sparse * SPARSE_SCORE + 0.5)))
    if score >= -best[0] >> 32 and (score > 0 or sparse > 0):
        key = -(score << 32 | (INDEX - ranks[row]))
        if key < best[0]:
            best[0] = key
            sift(best, len(best), int64(0))


@kernel
def ranking(best: Ints, by_rank: Int32s) -> tuple[Ints, Ints]:
    """Empties the heap into rows and scores, best first."""
    found = 0
    for key in best:
        found += key != VACANT
    rows, scores = np.empty(found, np.int64), np.empty(found, np.int64)
    for size in range(len(best), 0, -1):
        worst = -pop(best, size)
        if size <= found:
            rows[size - 1], scores[size - 1] = by_rank[INDEX - (worst & INDEX)], worst >> 32
    return rows, scores
