import math
from dataclasses import replace

import numpy as np
import pytest

from nearkin_engine.analytics import topics
from nearkin_engine.analytics.map import Map
from nearkin_engine.building import builder
from nearkin_engine.builds.build import Build
from nearkin_engine.clusters.sampling import sample_rows
from nearkin_engine.clusters.training import group
from nearkin_engine.corpus.memory import MemoryCorpus
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.search.searcher import Searcher
from tests.harness.tickets import tickets

CORPUS = MemoryCorpus(Record(t["id"], n, t["title"], t["text"]) for n, t in enumerate(tickets(200), 1))


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sampling") / "build"
    builder.build(CORPUS, folder, BuildOptions(clusters=4))
    return Searcher(Build.open(folder)).snapshot


def test_a_sample_depends_on_the_seed_and_not_on_the_blocks(snapshot):
    (rows,) = snapshot.blocks()
    whole = sample_rows([rows], 30, 0).changes.tolist()
    for parts in (2, 7, 200):
        blocks = np.array_split(np.random.default_rng(parts).permutation(200), parts)
        assert sample_rows(map(rows.take, blocks), 30, 0).changes.tolist() == whole
    assert len(set(whole)) == 30 and len(set(whole) & set(sample_rows([rows], 30, 1).changes.tolist())) < 15


def test_topics_found_on_a_sample_count_every_document(snapshot):
    found = topics.find_topics(snapshot, CORPUS, (), 4, 0, sample_size=40)
    assert ([topic.size for topic in found.topics], found.unplaced) == ([50] * 4, 0)
    assert sorted(found.members) == [sorted(f"T-{number}" for number in range(first, 200, 4)) for first in range(4)]


def test_a_document_outside_the_sample_is_placed_beside_its_like(snapshot):
    drawn = Map.of(snapshot.built, 0, 60)
    shown = drawn.points(snapshot)
    placed = drawn.find(snapshot, [f"T-{number}" for number in range(200)])
    assert (len(shown), len(placed)) == (60, 200) and set(shown) < set(placed)
    for point in placed:
        assert min(shown, key=lambda other: math.dist(point[2:], other[2:])).cluster == point.cluster


def test_a_topic_of_one_document_joins_its_like(snapshot):
    (rows,) = snapshot.blocks()
    grouping = group(rows.vectors, 4, 0)
    stray = replace(grouping, labels=np.append(4, grouping.labels[1:]))
    assert np.bincount(topics.without_strays(stray, rows.vectors, 0).labels).tolist() == [50] * 4
