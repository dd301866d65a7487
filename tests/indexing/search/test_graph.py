import numpy as np
import pytest

from nearkin_engine.records import Condition, Deletion
from nearkin_engine.search.graph import NO_NEIGHBOUR, NeighbourSearch
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.search.subset import Subset
from tests.indexing.corpora import numbered, topical


@pytest.fixture(scope="module", params=["exact", "cells"])
def snapshot(request, build_with):
    """A build of 1,300 documents, of which 100 are deleted, and 40 written since."""
    searcher = Searcher(build_with(topical(1300, words=12), ann=request.param, clusters=6, epochs=2))
    searcher.apply([Deletion(f"d{number:05}", 1300 + number) for number in range(1, 101)])
    searcher.apply(topical(40, words=12, seed=1, start=1500))
    return searcher.snapshot


@pytest.mark.parametrize("conditions", [(), (Condition("topic", words=("t1", "t2")),)])
def test_the_graph_holds_the_best_scores_among_the_allowed_documents(snapshot, conditions):
    subset = Subset.of(snapshot, conditions)
    vectors = subset.take(np.arange(len(subset))).vectors
    exact = np.add(*vectors.products(vectors))
    np.fill_diagonal(exact, -1)
    graph = NeighbourSearch(subset).graph(5)
    assert len(subset) == snapshot.count(conditions)
    assert graph.scores == pytest.approx(np.take_along_axis(exact, graph.neighbours, 1), abs=1e-5)
    assert (graph.scores >= np.sort(exact)[:, -5:-4] - 1e-5).mean() > 0.95


def test_a_subset_gives_documents_in_the_order_asked_for(snapshot):
    subset = Subset.of(snapshot)
    positions = np.random.default_rng(0).permutation(len(subset))[:300]
    changes = subset.changes[positions].tolist()
    assert subset.ids(positions) == [f"d{change:05}" for change in changes]
    assert subset.take(positions).changes.tolist() == subset.numbers("number")[positions].tolist() == changes
    assert subset.narrowed(np.sort(positions)).ids() == subset.ids(np.sort(positions))
    assert min(subset.changes) == 101 and max(subset.changes) == 1539


def test_a_document_with_too_few_matches_has_its_row_padded():
    searcher = Searcher(None)
    searcher.apply(numbered(["red apple", "red pear", "submarine"]))
    graph = NeighbourSearch(Subset.of(searcher.snapshot)).graph(2)
    assert graph.neighbours.tolist() == [[1, NO_NEIGHBOUR], [0, NO_NEIGHBOUR], [NO_NEIGHBOUR] * 2]


def test_a_build_in_qdrant_is_fetched_and_searched(build_with, qdrant):
    build = build_with(topical(60), clusters=6, epochs=2, ann="qdrant", engines=qdrant)
    subset = Subset.of(Searcher(build).snapshot)
    nearest = NeighbourSearch(subset).graph(1).neighbours[:, 0]
    assert sorted(subset.changes.tolist()) == list(range(1, 61))
    assert (subset.changes % 6 == subset.changes[nearest] % 6).all()
