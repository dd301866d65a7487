"""Each ANN back end alone. In a whole search, a small segment is scanned and the postings find most hits."""

from dataclasses import replace

import numpy as np
import pytest

from nearkin_engine.ann.index import without_estimates
from nearkin_engine.building.qdrant_indexer import QdrantIndexer
from nearkin_engine.numeric.arrays import unit_rows
from nearkin_engine.qdrant.segment import Layout, QdrantSegment
from nearkin_engine.records import Condition, Record
from nearkin_engine.results import Hit
from nearkin_engine.retrieval.exact import exact_hits
from nearkin_engine.retrieval.local import Efforts, LocalSegment
from nearkin_engine.retrieval.recall import recall
from nearkin_engine.segments.rows import Rows
from nearkin_engine.vectors.weighting import from_floats

SIZE, WIDTH = 8000, 32
RECORDS = [Record(str(n), n, "", "", {"number": [float(n)]}) for n in range(SIZE)]
FILTERS = {"all": (), "filtered": (Condition("number", ranges=((0, 0.45 * SIZE),)),)}


@pytest.fixture(scope="module")
def points():
    """Rows and 20 queries, with no sparse part, spread over six of the dimensions as texts are over their subjects."""
    generator = np.random.default_rng(0)
    floats = unit_rows(generator.normal(size=(SIZE + 20, 6)) @ generator.normal(size=(6, WIDTH)))
    rows = Rows.of(RECORDS, from_floats(floats[:SIZE], WIDTH), np.ones(SIZE, np.int64))
    return rows, [from_floats(query[None], WIDTH) for query in floats[SIZE:]]


@pytest.fixture(scope="module", params=["cells", "hnsw", "ivf", "nmslib"])
def segment(request, points, tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    LocalSegment.of(points[0], 0, request.param).save(folder)
    return LocalSegment.load(folder, 0, request.param, Efforts(short=7, long=7))


def recall_of(segment, points, conditions):
    rows, queries = points
    exact = [exact_hits(LocalSegment.of(rows, 0).blocks(conditions), query, 10, [()])[0] for query in queries]
    return recall([segment.search(query, 10, conditions, ()) for query in queries], exact)


@pytest.mark.parametrize("name", FILTERS)
def test_an_index_finds_the_nearest_among_a_part_of_the_rows(segment, points, name):
    assert recall_of(segment, points, FILTERS[name]) >= 0.97
    selection = segment.select(FILTERS[name])
    assert max(len(segment.index.propose(query, 7, selection)[0]) for query in points[1]) < 0.4 * SIZE


def test_the_search_depends_on_the_index(segment, points):
    class Broken:
        def propose(self, *_):
            return without_estimates(np.arange(500))

    assert recall_of(replace(segment, index=Broken()), points, ()) < 0.5


def test_qdrants_graph_finds_the_nearest(points, qdrant):
    with QdrantIndexer(qdrant.qdrant, "graph") as indexer:
        indexer._layout = layout = Layout.for_sample(RECORDS, widths=(WIDTH, 0), depth=40)
        indexer._store(points[0])
        indexer._await_indexes(lambda *_: None)
        segment = QdrantSegment(qdrant.qdrant, "nearkin-graph", layout, 0)
        assert min(recall_of(segment, points, conditions) for conditions in FILTERS.values()) >= 0.97


def test_recall_counts_ties_and_no_other_stand_ins():
    def hits(**scores):
        return [Hit(id, 1, score, None) for id, score in scores.items()]

    exact = hits(a=0.9, b=0.5)
    assert [recall([hits(a=0.9, c=score)], [exact]) for score in (0.5, 0.4, 0.7)] == [1, 0.5, 0.5]
    assert (recall([[], exact], [exact, exact]), recall([[]], [[]])) == (0.5, 1)
