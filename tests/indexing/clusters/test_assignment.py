from dataclasses import replace

import numpy as np
import pytest

from nearkin_engine.clusters.labels import labels_of
from nearkin_engine.clusters.training import inherit_ids
from nearkin_engine.records import Deletion
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.text.stop_words import STOP_WORDS
from tests.indexing.corpora import sample_tickets, topical


def clusters_of(built):
    rows = next(built.segment.blocks(()))
    return dict(zip(rows.changes.tolist(), rows.clusters.tolist(), strict=True))


@pytest.fixture(scope="module")
def first(build_with):
    return build_with(topical(600), language="en")


def test_the_number_of_topics_is_found_and_each_is_one_cluster(first):
    assert (
        len({(change % 6, cluster) for change, cluster in clusters_of(first).items()}) == first.manifest.clusters == 6
    )


def test_ids_last_through_retraining(first, build_with):
    second = build_with(topical(680), previous=first, language="en")
    assert second.manifest.retrained and clusters_of(first).items() <= clusters_of(second).items()


def subjects(records, built):
    """Each topic's cluster ids."""
    found, ids = clusters_of(built), {}
    for record in records:
        ids.setdefault(record.fields["topic"][0], set()).add(found[record.change])
    return ids


def with_a_new_subject(count, start):
    return topical(count, topics=7, seed=start, start=start)


@pytest.mark.parametrize("steps", [(600,), (30, 30, 60, 120, 360)], ids=["at once", "gradually"])
def test_clusters_last_while_the_collection_doubles_and_a_new_subject_gets_its_own(first, build_with, steps):
    records, built = topical(600), first
    for count in steps:
        records += with_a_new_subject(count, len(records) + 1)
        built = build_with(records, previous=built, language="en", retrain=True)
    assert subjects(records, built) == subjects(topical(600), first) | {"t6": {7}}
    assert built.manifest.clusters == 7


@pytest.mark.parametrize("clusters", [None, 6])
def test_growth_on_the_same_subjects_adds_no_cluster(build_with, clusters):
    small = build_with(topical(36), language="en", clusters=clusters)
    grown = build_with(topical(600), previous=small, language="en", clusters=clusters)
    assert subjects(topical(600), grown) == subjects(topical(36), small) and grown.manifest.clusters == 6


@pytest.mark.parametrize("clusters", [None, 6])
def test_a_collection_that_began_with_a_few_documents_gains_clusters(build_with, clusters):
    small = build_with(topical(3), language="en", clusters=clusters)
    grown = build_with(topical(600), previous=small, language="en", clusters=clusters)
    assert clusters_of(small).items() <= clusters_of(grown).items()
    assert grown.manifest.clusters == small.manifest.clusters + 3


@pytest.mark.parametrize("prefix", ["", "other "], ids=["edited", "replaced"])
def test_ids_last_when_every_document_is_written_again(first, build_with, prefix):
    records = sorted(topical(600), key=lambda record: record.fields["topic"])
    records = [replace(record, id=prefix + record.id, change=1000 + n) for n, record in enumerate(records)]
    assert subjects(records, build_with(records, previous=first, language="en")) == subjects(topical(600), first)


def test_a_document_that_is_rewritten_moves_to_its_new_subject(first, build_with):
    records = topical(600)
    records = [*records[1:], replace(records[0], change=601, text=records[1].text, fields=records[1].fields)]
    assert subjects(records, build_with(records, first, language="en", retrain=True)) == subjects(topical(600), first)


def test_only_reclustering_lets_go_of_clusters_that_no_longer_fit(build_with):
    merged = build_with(topical(120, topics=2), language="en", clusters=2)
    records = topical(120, topics=2) + with_a_new_subject(210, 121)
    kept, afresh = (build_with(records, merged, language="en", clusters=2, recluster=flag) for flag in (False, True))
    assert (kept.manifest.clusters, afresh.manifest.clusters) == (7, 2)


def test_other_clusters_get_ids_that_were_never_used(first, build_with):
    second = build_with(topical(600), previous=first, language="en", clusters=1)
    assert set(clusters_of(second).values()) == {7}


def test_an_id_follows_a_mutual_majority():
    labels, before = np.array([0, 0, 0, 1, 1, 2, 2, 2]), np.array([4, 4, 9, 9, 9, 4, -1, -1])
    assert inherit_ids(labels, 3, before, 10) == [4, 9, 10]


def test_keywords_are_ten_real_words_and_no_stop_words(tickets):
    written = " ".join(f"{ticket.title} {ticket.text}" for ticket in sample_tickets()).lower()
    clusters = tickets.clusters()
    for cluster in clusters:
        assert len(set(cluster.keywords) - {word for words in STOP_WORDS.values() for word in words}) == 10
        assert all(word in written for word in cluster.keywords)
    assert len({cluster.label for cluster in clusters}) == len(clusters) > 3


def test_labels_differ_even_when_keywords_do_not():
    assert labels_of([[*"abcd"], [*"cbae"], [*"abc"], []]) == ["a, b, c", "c, b, a, e", "a, b, c, group 3", "group 4"]


def test_a_deleted_document_is_no_longer_typical(first):
    searcher = Searcher(first)
    before = searcher.clusters()[0]
    typical = searcher.typical(before.id)
    searcher.apply([Deletion(typical[0], 1000)])
    after = next(cluster for cluster in searcher.clusters() if cluster.id == before.id)
    assert (after.size, searcher.typical(before.id)[:9]) == (before.size - 1, typical[1:])
