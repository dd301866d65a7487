import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from nearkin_engine.analytics.linkage import average_linkage, undirected
from nearkin_engine.analytics.means import group_means
from nearkin_engine.search.subset import Subset


def partition(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels.tolist())}


@pytest.mark.parametrize("seed", range(20))
def test_average_linkage_agrees_with_scipy_on_the_same_weights(seed):
    rng = np.random.default_rng(seed)
    count, k = int(rng.integers(10, 60)), int(rng.integers(1, 9))
    points = rng.normal(size=(count, 2))
    weights = (4 * np.exp(-np.linalg.norm(points[:, None] - points, axis=2)) * (1 - np.eye(count))).astype(np.float32)
    neighbours = np.argsort(-weights)[:, :k].astype(np.int32)
    listed = np.zeros((count, count), bool)
    np.put_along_axis(listed, neighbours, True, 1)
    sizes = rng.integers(1, 4, count)
    edges = undirected(neighbours, np.take_along_axis(weights, neighbours, 1))
    found = average_linkage(edges, sizes, np.zeros(len(edges.targets), bool))

    nodes = np.repeat(np.arange(count), sizes)
    distances = ((10 - weights * (listed | listed.T)) * (1 - np.eye(count)))[nodes][:, nodes]
    assert partition(found[nodes]) == partition(fcluster(linkage(squareform(distances), "average"), 9, "distance"))


def test_the_score_of_two_means_is_the_mean_score_of_their_members(tickets):
    subset = Subset.of(tickets.snapshot)
    groups = np.where(np.arange(len(subset)) < 12, np.arange(len(subset)) % 4, -1)
    sizes = np.arange(len(subset)) % 3 + 1
    vectors, means = subset.take(np.arange(len(subset))).vectors, group_means(subset, groups, sizes)
    shares = (groups == np.arange(4)[:, None]) * sizes
    shares = shares / shares.sum(axis=1, keepdims=True)
    expected = shares @ np.add(*vectors.products(vectors)) @ shares.T
    assert np.add(*means.products(means)) == pytest.approx(expected, abs=0.01)
