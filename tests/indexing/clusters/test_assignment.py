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
