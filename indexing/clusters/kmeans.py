"""k-means on a neighbour-graph embedding of the dense vectors, reduced to one linear rule for any text."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import silhouette_score

from indexing.arrays import Floats, Ints, unit_rows
from indexing.model.smoothing import diffuse

_LARGEST_GRAPH = 12_000
_MOST_NEIGHBOURS = 150
_FEWEST_DIMENSIONS = 4
_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 32, 40, 50)


def find_clusters(vectors: Floats, count: int | None, seed: int, start: Ints | None = None) -> Floats:
    """A (dimensions, clusters) matrix: a vector's cluster is the column with which its product is largest.

    `vectors` have length 1 and come in random order. With no `count`, the silhouette chooses one. `start`
    gives earlier clusters, numbered from 0 and with -1 for none; they are then only adjusted.
    There are fewer clusters than `count` only if there are too few distinct vectors.
    """
    if start is not None:
        return _follow(vectors[start >= 0], start[start >= 0])
    vectors = vectors[:_LARGEST_GRAPH]
    distinct = len(np.unique(vectors[: 20 * (count or 50)].round(3), axis=0))
    count = min(count or _choose_count(vectors, distinct, seed), distinct)
    if count < 2:
        return np.zeros((vectors.shape[1], 1), np.float32)
    embedding = _embed(vectors, count)
    restarts = max(1, min(10, 400 // count))
    centres = KMeans(count, n_init=restarts, random_state=seed).fit(embedding).cluster_centers_
    return np.asarray(_regress(vectors, embedding) @ unit_rows(centres).T, np.float32)


def _embed(vectors: Floats, count: int) -> Floats:
    """Averaging over wide neighbourhoods, then keeping few directions, leaves the broad topics."""
    k = min(_MOST_NEIGHBOURS, len(vectors) // (6 * count))
    blocks = (vectors[start : start + 1000] @ vectors.T for start in range(0, len(vectors), 1000))
    neighbours = np.vstack([np.argpartition(block, -k - 1, axis=1)[:, -k - 1 :].copy() for block in blocks])
    smooth = diffuse(vectors, neighbours, 2)
    _, axes = np.linalg.eigh(smooth.T @ smooth)
    return unit_rows(smooth @ axes[:, -max(_FEWEST_DIMENSIONS, count) :])


def _regress(vectors: Floats, targets: Floats) -> Floats:
    gram = vectors.T @ vectors + np.eye(vectors.shape[1]) * len(vectors) * 1e-4
    return np.asarray(np.linalg.solve(gram, vectors.T @ targets), np.float32)


def _follow(vectors: Floats, labels: Ints) -> Floats:
    """The linear rule that best keeps the documents where they were."""
    if labels.max() == 0:
        return np.zeros((vectors.shape[1], 1), np.float32)
    fit = LogisticRegression(C=30, fit_intercept=False, max_iter=300, tol=1e-3)
    rule = fit.fit(vectors[: 3 * _LARGEST_GRAPH], labels[: 3 * _LARGEST_GRAPH]).coef_.T
    return np.asarray(np.hstack([-rule, rule]) if rule.shape[1] == 1 else rule, np.float32)


def _choose_count(vectors: Floats, distinct: int, seed: int) -> int:
    """Of the counts whose silhouette is near the best, the smallest: people read few clusters sooner than many."""
    probe = vectors[:1500]
    counts = [
        count for count in _COUNTS if len(vectors) ** 0.2 <= count <= min(distinct - 1, 1.5 * len(vectors) ** 0.5)
    ]
    if not counts:
        return min(distinct, 2)
    distances = np.maximum(0, 1 - probe @ probe.T)
    np.fill_diagonal(distances, 0)
    silhouettes = np.array(
        [
            silhouette_score(distances, KMeans(count, random_state=seed).fit_predict(probe), metric="precomputed")
            for count in counts
        ]
    )
    return counts[int(np.argmax(silhouettes >= silhouettes.max() - 0.07 * abs(silhouettes.max())))]
