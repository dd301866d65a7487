from dataclasses import replace

import numpy as np
import pytest

from nearkin_engine.model import channels
from nearkin_engine.records import Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.vectors.vectors import SPARSE_UNIT
from tests.indexing.desk import desk

FIX = "Reseat both memory modules, then flash the firmware."
STOCK = "Thank you for contacting the service desk. This request has now been closed by our staff."
PAIR = [
    Record("beeps", 1000, "", "Laptop beeps thrice", answer=f"Hi Ann!\n{FIX}"),
    Record("dead", 1001, "", "Notebook won't wake up", answer=f"Hi Bob!\n{FIX}"),
]
RECORDS = [replace(each, answer=[STOCK, "Done, closing", ""][each.change % 3]) for each in desk()] + PAIR


@pytest.fixture(scope="module")
def built(build_with):
    return build_with(RECORDS, language="en")


def search(built, text, **query):
    return Searcher(built).search(Query(text=text, explain=True, **query))


def test_an_answers_words_find_its_question(built):
    result = search(built, "firmware", k=2, min_confidence=0.5)
    assert {hit.id for hit in result.hits} == {"beeps", "dead"} and result.unknown_words == []
    assert result.hits == search(built, "firmware", k=2, exact=True).hits
    assert sum(result.hits[0].reasons.channels.values()) == pytest.approx(result.hits[0].score, abs=1e-5)


def test_questions_with_one_answer_are_alike_and_a_copy_still_scores_1(built):
    first, second = search(built, "Laptop beeps thrice", k=2).hits
    assert (first.id, first.score) == ("beeps", pytest.approx(1, abs=1e-3))
    assert second.id == "dead" and second.reasons.channels["answer"] > 0.25


@pytest.mark.parametrize("text", ["the printer jams today", "done closing", STOCK])
def test_a_stock_reply_joins_nothing(built, text):
    hits = search(built, text, k=200).hits
    assert {hit.id for hit in hits if "answer" in hit.reasons.channels} <= {"beeps", "dead"}


def test_an_answer_counts_at_once_before_any_build():
    searcher = Searcher(None)
    searcher.apply([PAIR[0], Record("other", 1001, "", "The lift is stuck", answer="Done, closing")])
    assert [hit.id for hit in searcher.search(Query(text="firmware closing")).hits] == ["beeps"]


def test_the_option_turns_answers_off(build_with):
    result = search(build_with(RECORDS, language="en", match_answers=False), "firmware")
    assert result.unknown_words == ["firmware"] and not any("answer" in hit.reasons.channels for hit in result.hits)


class Length:
    """A whole channel, which matches texts that have as many features."""

    name, in_use = "length", True
    learn = from_arrays = classmethod(lambda cls, *_: cls())

    def arrays(self):
        return {}

    def of_documents(self, records, vectors, encoder):
        return self.of_query(None, vectors)

    def of_query(self, analysis, vectors):
        sizes = np.diff(vectors.offsets).astype(np.uint32)
        return np.arange(len(sizes) + 1), sizes, np.full(len(sizes), 0.3 * SPARSE_UNIT, np.int16)


def test_a_new_channel_takes_one_class_and_one_entry(build_with):
    channels.ADDED_CHANNELS.append(Length)
    try:
        built = build_with(RECORDS, language="en", subword_weight=0)
        hits = search(built, "zzz yyy xxx").hits
        assert hits == search(built, "zzz yyy xxx", exact=True).hits
    finally:
        channels.ADDED_CHANNELS.remove(Length)
    assert [(hit.id, hit.reasons.channels["length"]) for hit in hits] == [("beeps", pytest.approx(0.09, abs=1e-3))]
