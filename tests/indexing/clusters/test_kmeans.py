import numpy as np
import pytest

from nearkin_engine.clusters import kmeans
from nearkin_engine.numeric.arrays import unit_rows


def test_a_group_of_leftovers_gives_way_to_one_more_topic(monkeypatch):
    generator = np.random.default_rng(0)
    topics = np.arange(600) % 3
    vectors = unit_rows(np.eye(3, 16)[topics] + generator.normal(0, 0.05, (600, 16)))
    leftovers = np.arange(600) < 12
    stages = [np.where(leftovers, 0, np.minimum(topics, 1) + 1), np.where(leftovers, 0, 3 - topics)]
    monkeypatch.setattr(kmeans, "_consensus", lambda *_: iter(stages))
    assert (vectors @ kmeans.find_clusters(vectors, 3, 0)).argmax(axis=1).tolist() == (2 - topics).tolist()


@pytest.mark.parametrize("count", [2, 5, 9])
def test_there_are_as_many_clusters_as_asked_for_despite_noise(count):
    generator = np.random.default_rng(count)
    signal = np.eye(5, 16)[np.arange(600) % 5] * (generator.random((600, 1)) < 0.8)
    vectors = unit_rows(signal + generator.normal(0, 0.1, (600, 16)))
    rule = kmeans.find_clusters(vectors, count, 0)
    assert np.unique((vectors @ rule).argmax(axis=1)).tolist() == list(range(count)) and rule.shape[1] == count
