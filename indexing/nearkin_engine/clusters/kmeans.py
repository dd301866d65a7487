"""k-means on the dense vectors, reduced to one linear rule for any text."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import silhouette_score

from nearkin_engine.numeric.arrays import Floats, Ints, unit_rows

LARGEST_SAMPLE = 12_000
_MOST_BY_CONSENSUS = 50
_RUNS = 24
_FINE_GROUPS = 6
_FEWEST_DIMENSIONS = 4
_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 32, 40, 50)


def find_clusters(vectors: Floats, count: int | None, seed: int) -> Floats:
    """A (dimensions, clusters) matrix: a vector's cluster is the column with which its product is largest.

    `vectors` have length 1 and come in random order. With no `count`, the silhouette chooses one.
    There are fewer clusters than `count` only if there are too few distinct vectors.
    """
    vectors = vectors[:LARGEST_SAMPLE]
    distinct = len(np.unique(vectors[: 20 * (count or 50)].round(3), axis=0))
    count = min(count or _choose_count(vectors, distinct, seed), distinct)
    if count < 2:
        return np.zeros((vectors.shape[1], 1), np.float32)
    generator = np.random.default_rng(seed)
    if count <= _MOST_BY_CONSENSUS and distinct >= 2 * _FINE_GROUPS * count:
        # A group of leftovers has no direction of its own, and wins no row. One more group then makes up for it.
        for labels in _consensus(vectors, count, generator):
            rule = _regress(vectors, np.eye(labels.max() + 1, dtype=np.float32)[labels])
            if len(winners := np.unique((vectors @ rule).argmax(axis=1))) == count:
                return rule[:, winners]
    centres = KMeans(count, n_init=max(1, min(10, 200 // count)), random_state=seed).fit(vectors).cluster_centers_
    return unit_rows(centres).T


def partition(points: Floats, clusters: int, seed: int) -> Ints:
    """One quick run of k-means: each point's group, counted from 0 with none empty."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fit = KMeans(clusters, max_iter=30, random_state=seed).fit(points)
    return np.unique(fit.labels_, return_inverse=True)[1]


def _consensus(vectors: Floats, count: int, generator: np.random.Generator) -> Iterator[Ints]:
    """Groups the rows that many runs of k-means keep together: into `count` groups, then into one more each time.

    One run depends on its seed, and splits a large topic for the sake of even sizes. The runs here differ in
    their number of clusters, and in how many of the leading principal components they see.
    """

    def run(points: Floats, clusters: int) -> Ints:
        return partition(points, clusters, int(generator.integers(2**31)))

    centred = unit_rows(vectors - vectors.mean(axis=0))
    components = centred @ np.linalg.eigh(centred.T @ centred)[1].astype(np.float64)
    runs = []
    for share in np.linspace(0.8, 1.5, _RUNS):
        dimensions = max(_FEWEST_DIMENSIONS, round(count * generator.uniform(0.5, 1.5)))
        labels = run(unit_rows(components[:, -dimensions:]), max(2, round(count * share)))
        runs.append(np.eye(labels.max() + 1, dtype=np.float32)[labels])
    votes = np.hstack(runs)

    labels = run(votes, _FINE_GROUPS * count)
    groups = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    means = [votes[rows].mean(axis=0) for rows in groups]
    stages = [groups.copy()]
    while len(groups) > count:
        together = np.triu(np.array(means) @ np.array(means).T + 1, 1)
        first, second = divmod(int(together.argmax()), len(groups))
        groups[first] = np.concatenate([groups[first], groups.pop(second)])
        means[first] = votes[groups[first]].mean(axis=0)
        del means[second]
        stages.append(groups.copy())
    for stage in reversed(stages):
        for label, rows in enumerate(stage):
            labels[rows] = label
        yield labels


def _regress(vectors: Floats, targets: Floats) -> Floats:
    gram = vectors.T @ vectors + np.eye(vectors.shape[1]) * len(vectors) * 1e-4
    return np.asarray(np.linalg.solve(gram, vectors.T @ targets), np.float32)


def _choose_count(vectors: Floats, distinct: int, seed: int) -> int:
    """Of the counts whose silhouette is near the best, the smallest: people read few clusters sooner than many."""
    probe = vectors[:1500].astype(np.float64)
    counts = [count for count in _COUNTS if len(vectors) ** 0.2 <= count <= min(distinct - 1, len(vectors) / 5)]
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
