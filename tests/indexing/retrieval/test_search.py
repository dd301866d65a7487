"""What every kind of segment must do."""

import pytest

from nearkin_engine.corpus.memory import MemoryCorpus
from nearkin_engine.evaluation.verification import verify
from nearkin_engine.records import CLUSTER_FIELD, Condition, Deletion, Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
from tests.indexing.corpora import topical

RECORDS = topical(1500)
QUERIES = topical(20, seed=1)
FILTERS = {
    "half": (Condition("number", ranges=((1, 750),)), lambda record: record.change <= 750),
    "a dozen": (Condition("number", ranges=((100, 111),)), lambda record: 100 <= record.change <= 111),
    "one topic": (Condition("topic", words=("t2",)), lambda record: record.fields["topic"] == ["t2"]),
    "in a list": (Condition("tags", words=("a", "z")), lambda record: "a" in record.fields["tags"]),
    "not": (Condition("tags", words=("a",), negated=True), lambda record: "a" not in record.fields["tags"]),
    "absent": (Condition("tags", any_value=True, negated=True), lambda record: not record.fields["tags"]),
}


@pytest.fixture(scope="module")
def trained(build_with):
    return build_with(RECORDS, language="en", clusters=6)


@pytest.fixture(scope="module", params=["exact", "cells", "hnsw", "ivf", "nmslib", "qdrant"])
def built(request, build_with, trained, qdrant):
    """Only the index differs, so each takes over the one model."""
    return build_with(RECORDS, trained, engines=qdrant, ann=request.param, language="en", clusters=6)


def ranking(searcher, **query):
    return [(hit.id, pytest.approx(hit.score, abs=2e-6)) for hit in searcher.search(Query(**query)).hits]


def test_recall_against_scikit_learn(built):
    assert verify(Searcher(built), MemoryCorpus(RECORDS), queries=60).recall >= 0.99


def test_a_document_matches_its_own_text_fully(built):
    best = Searcher(built).search(Query(text=RECORDS[7].text)).hits[0]
    assert (best.id, best.change, best.score) == ("d00008", 8, pytest.approx(1, abs=1e-4))


@pytest.mark.parametrize("name", FILTERS)
def test_filters_give_only_allowed_documents_and_as_many_as_exact_search(built, name):
    condition, allows = FILTERS[name]
    searcher, allowed = Searcher(built), {record.id for record in RECORDS if allows(record)}
    assert searcher.snapshot.count((condition,)) == len(allowed)
    found = wanted = 0
    for query in QUERIES:
        served = dict(ranking(searcher, text=query.text, conditions=(condition,)))
        exact = dict(ranking(searcher, text=query.text, conditions=(condition,), exact=True))
        assert len(served) == len(exact) and served.keys() | exact.keys() <= allowed
        found, wanted = found + len(served.keys() & exact.keys()), wanted + len(exact)
    assert wanted > 100 and found >= 0.97 * wanted


def test_a_score_does_not_depend_on_the_other_hits(built):
    searcher = Searcher(built)
    first, second, *_ = ranking(searcher, text=QUERIES[0].text)
    assert ranking(searcher, text=QUERIES[0].text, exclude_ids=(first[0],), k=1) == [second]


def test_changes_hide_replace_and_add(built):
    searcher, text = Searcher(built), RECORDS[0].text
    searcher.apply([Record("copy", 2000, "", text), Deletion("d00001", 2001), Record("d00002", 2002, "", text)])
    for exact in (False, True):
        hits = searcher.search(Query(text=text, exact=exact)).hits
        assert [(hit.id, hit.change) for hit in hits[:2]] == [("copy", 2000), ("d00002", 2002)]
        assert len({hit.id for hit in hits} - {"d00001"}) == 10
    assert sum(cluster.size for cluster in searcher.clusters()) == len(RECORDS)


def test_the_cluster_is_a_filter(built):
    searcher = Searcher(built)
    cluster = searcher.clusters()[-1]
    members = (Condition(CLUSTER_FIELD, ranges=((cluster.id, cluster.id),)),)
    hits = searcher.search(Query(text=QUERIES[0].text, conditions=members)).hits
    assert [hit.cluster for hit in hits] == [cluster.id] * 10


@pytest.mark.parametrize("ann", ["exact", "cells", "qdrant"])
@pytest.mark.parametrize("channel", ["dense", "lexical", "subword"])
def test_any_one_channel_is_enough(build_with, qdrant, channel, ann):
    weights = {f"{name}_weight": float(name == channel) for name in ("dense", "lexical", "subword")}
    records = RECORDS[:300]
    searcher = Searcher(build_with(records, engines=qdrant, ann=ann, language="en", clusters=3, **weights))
    for exact in (False, True):
        result = searcher.search(Query(text=records[7].text, exact=exact, explain=True, collapse=True))
        assert result.hits[0].id == "d00008"
        assert result.hits[0].reasons.channels[channel] == pytest.approx(1, abs=0.05)
        assert result.passages([records[7].text])[0].text
    assert verify(searcher, MemoryCorpus(records), queries=20).recall >= 0.99
