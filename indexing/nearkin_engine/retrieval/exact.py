"""The exact ranking, by scikit-learn. It shares no scoring code with the served search, which it verifies."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from sklearn.neighbors import NearestNeighbors

from nearkin_engine.numeric.arrays import Array, Ints
from nearkin_engine.results import Hit
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.segment import best_hits
from nearkin_engine.vectors import added
from nearkin_engine.vectors.vectors import SCORE_UNIT, Vectors

_RADIUS_SQUARED = 1.02 + added.SLOTS * added.LONGEST**2
"""No document's vector is longer than this radius."""


def exact_hits(
    blocks: Iterable[Rows], queries: Vectors, k: int, excluded: Sequence[Collection[str]]
) -> list[list[Hit]]:
    """For each query, its best `k` matching documents among all blocks, less its `excluded` ids.

    Only a row's position within the span of the queries bears on its scores. So each block is projected onto
    that span, and one more coordinate puts all rows on one sphere, where the nearest has the highest score.
    """
    variances, axes = np.linalg.eigh(np.add(*queries.products(queries)))
    spanning = variances > 1e-9
    basis = axes[:, spanning] / np.sqrt(variances[spanning])
    points = np.pad(axes[:, spanning] * np.sqrt(variances[spanning]), ((0, 0), (0, 1)))
    offsets = (points**2).sum(axis=1) + _RADIUS_SQUARED
    hits: list[list[Hit]] = [[] for _ in excluded]
    for block in blocks if spanning.any() and k else ():
        dense, sparse = block.vectors.products(queries)
        inside = (dense + sparse) @ basis
        outside = np.sqrt(np.maximum(0, _RADIUS_SQUARED - (inside**2).sum(axis=1)))
        knn = NearestNeighbors(algorithm="brute").fit(np.column_stack([inside, outside]))
        wanted = k + max(map(len, excluded))
        count = min(len(block), wanted + 1)
        for query, (distances, rows) in enumerate(zip(*knn.kneighbors(points, count), strict=True)):
            scores = _scores(distances, offsets[query])
            if count < len(block) and (scores[-1] <= 0 or scores[-1] == scores[-2]):
                # Equal scores straddle the cut, or rows that do not match lie before some that do.
                (distances,), (rows,) = knn.kneighbors(points[query : query + 1], len(block))
                scores = _scores(distances, offsets[query])
            matching = (scores > 0) | (sparse[rows, query] > 0)
            rows, scores = rows[matching], scores[matching]
            if len(rows) > wanted:
                rows, scores = rows[scores >= scores[wanted - 1]], scores[scores >= scores[wanted - 1]]
            found = (hit for hit in block.hits(rows, scores) if hit.id not in excluded[query])
            hits[query] = best_hits([*hits[query], *found], k)
    return hits


def _scores(distances: Array, offset: float) -> Ints:
    return np.asarray(np.minimum(SCORE_UNIT, np.floor((offset - distances**2) / 2 * SCORE_UNIT + 0.5)), np.int64)
