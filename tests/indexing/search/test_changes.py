"""What a change costs: nothing is encoded twice, and a document that cannot be analysed harms no other."""

from dataclasses import replace

import pytest

from nearkin_engine.records import Condition, Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.text.analyser import Analyser
from tests.indexing.desk import desk

RECORDS = desk()
CLOSED = [replace(each, change=each.change + 1000, fields={"status": ["closed"]}) for each in RECORDS]
POISON = Record("poison", 5000, "", "The printer chokes the analyser", {"status": ["new"]})
QUERY = Query(text="the printer jams", conditions=(Condition("status", words=("closed",)),))


@pytest.fixture(scope="module")
def built(build_with):
    return build_with(RECORDS, language="en")


@pytest.fixture
def analysed(monkeypatch):
    """The number of texts in each batch that is tokenised. One that holds the poison fails."""
    sizes, tokenise = [], Analyser.tokenise

    def watched(self, texts):
        sizes.append(len(texts := list(texts)))
        if any("chokes" in body for _, body in texts):
            raise ValueError("cannot be analysed")
        return tokenise(self, texts)

    monkeypatch.setattr(Analyser, "tokenise", watched)
    return sizes


def scores(searcher, query):
    return [(hit.id, hit.score, hit.cluster, hit.language) for hit in searcher.search(query).hits]


def test_a_live_change_of_metadata_encodes_nothing(built, analysed):
    searcher = Searcher(built)
    before = scores(searcher, replace(QUERY, conditions=()))
    analysed.clear()
    searcher.apply(CLOSED)
    assert analysed == [] and scores(searcher, QUERY) == before


@pytest.mark.parametrize("field", ["title", "text", "answer"])
def test_a_change_of_words_is_encoded(built, field):
    searcher = Searcher(built)
    searcher.apply([replace(CLOSED[0], **{field: "Zorblax needs fresh toner cartridges"})])
    assert searcher.search(Query(text="zorblax")).hits[0].id == CLOSED[0].id


def test_a_rebuild_after_changes_of_metadata_keeps_the_model_and_the_vectors(build_with, built, analysed):
    again = [replace(each, change=each.change + 1000) for each in CLOSED]
    rebuilt = build_with(again, build_with(CLOSED, built, language="en"), language="en")
    assert not rebuilt.manifest.retrained and max(analysed, default=0) < 10
    assert scores(Searcher(rebuilt), QUERY) == scores(Searcher(built), replace(QUERY, conditions=()))
    reworded = [replace(each, text=f"{each.text} Again") for each in again]
    assert build_with(reworded, built, language="en").manifest.retrained


def test_a_live_document_that_cannot_be_analysed_costs_only_itself(built, analysed):
    searcher = Searcher(built)
    searcher.apply([POISON, Record("sound", 5001, "", "Zorblax is down")])
    assert searcher.snapshot.unreadable == ["poison"] and searcher.snapshot.count() == len(RECORDS) + 2
    assert searcher.search(Query(text="zorblax")).hits[0].id == "sound"
    searcher.apply([replace(POISON, change=5002, text="Mended")])
    assert searcher.snapshot.unreadable == []


def test_a_build_names_the_document_that_cannot_be_analysed(build_with, analysed):
    built = build_with([*CLOSED, POISON], language="en")
    assert (built.manifest.unreadable, built.manifest.documents) == (["poison"], len(CLOSED) + 1)
    assert len(scores(Searcher(built), QUERY)) == 10


def test_a_build_fails_if_most_documents_do(build_with, analysed):
    with pytest.raises(ValueError, match="cannot be analysed"):
        build_with([replace(each, text=f"{each.text} It chokes {each.change}") for each in RECORDS], language="en")
