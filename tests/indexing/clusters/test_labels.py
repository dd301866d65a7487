import pytest

from nearkin_engine.records import Deletion, Record
from nearkin_engine.search.labels import ClusterLabels
from nearkin_engine.search.searcher import Searcher
from tests.indexing.corpora import numbered, sample_tickets

PRINTING = ["printer toner spool zorblax", "printer toner spool zorblax tray", *["printer toner spool"] * 4]
RECORDS = numbered([*PRINTING, *["invoice refund charge"] * 6])


@pytest.fixture(scope="module", params=["exact", "qdrant"])
def built(request, build_with, qdrant):
    return build_with(RECORDS, engines=qdrant, ann=request.param, language="en", clusters=2)


@pytest.mark.parametrize("options", [{}, {"fold_case": False, "fold_diacritics": False, "normalizer": "none"}])
def test_with_nothing_deleted_every_keyword_is_shown(build_with, tickets_build, options):
    snapshot = Searcher(build_with(sample_tickets(), **options) if options else tickets_build).snapshot
    labels, descriptions = ClusterLabels(snapshot), snapshot.model.clusters.descriptions
    assert [labels[about.id] for about in descriptions] == [(about.label, about.keywords) for about in descriptions]


def test_a_word_is_shown_exactly_while_a_member_has_it(built):
    def shown(*changes):
        searcher.apply(changes)
        label, keywords = searcher.cluster(cluster)
        listed = next(each for each in searcher.clusters() if each.id == cluster)
        assert (listed.label, listed.keywords) == (label, keywords)
        return {*label.split(", "), *keywords}

    searcher, cluster = Searcher(built), int(built.segment.find(["1"]).clusters[0])
    common = {"printer", "toner", "spool"}
    assert shown() == {*common, "zorblax", "tray"}
    assert shown(Deletion("2", 20)) == {*common, "zorblax"}
    assert shown(Record("1", 21, "", "printer toner spool")) == common
    assert shown(Record("new", 22, "", "printer toner spool tray")) == {*common, "tray"}
    assert shown(*(Deletion(id, change) for change, id in enumerate([*"13456", "new"], 30))) == {f"cluster {cluster}"}


def test_a_build_that_keeps_the_model_shows_no_word_of_a_deleted_document(build_with):
    first = build_with(RECORDS[1:], language="en", clusters=2)
    second = build_with(RECORDS[2:], first, language="en", clusters=2)
    assert not second.manifest.retrained
    assert ["zorblax" in str(Searcher(each).clusters()) for each in (first, second)] == [True, False]
