"""Small model-written collections on which search engines and mail parsers are known to go wrong."""

import json
from functools import cache
from pathlib import Path

import pytest

from nearkin_engine.records import Condition, Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher

CASES = Path(__file__).parents[2] / "fixtures" / "cases"


def read(name):
    return [json.loads(line) for line in (CASES / name).read_text(encoding="utf-8").splitlines()]


def records(documents):
    return [Record(each["id"], change, "", each["text"]) for change, each in enumerate(documents, 1)]


@pytest.fixture(scope="module")
def searcher_of(build_with):
    return cache(lambda name: Searcher(build_with(records(read(name)))))


@pytest.mark.parametrize("case", read("expected.jsonl"), ids=lambda case: case["documents"])
def test_the_right_document_comes_first_and_is_shown(searcher_of, case):
    hits = searcher_of(case["documents"]).search(Query(text=case["query"], min_confidence=0.5)).hits
    assert hits and hits[0].id in case["first"]


def test_quoted_advice_ranks_below_a_ticket_about_the_thing(build_with):
    about = [
        {"id": "modem", "text": "Our modem hangs every night, and somebody has to drive in to restart it."},
        {"id": "router", "text": "Routeren fryser hver aften, og en genstart hjælper kun i få minutter."},
    ]
    searcher = Searcher(build_with(records(read("reply-headers.jsonl") + about)))
    for text, expected in [("restart the modem", ["modem", "bold"]), ("genstart routeren", ["router", "danish"])]:
        assert [hit.id for hit in searcher.search(Query(text=text, k=2)).hits] == expected


@pytest.mark.parametrize("text", ["t-1001", "#T-1001", "[ticket T-1001]", " T-1001\n"])
def test_an_id_is_found_as_people_write_it(searcher_of, text):
    (hit, *_) = searcher_of("ticket-number.jsonl").search(Query(text=text, min_confidence=0.5)).hits
    assert (hit.id, hit.score) == ("T-1001", 1)


@pytest.mark.parametrize("limit", [{"exclude_ids": ("T-1001",)}, {"conditions": (Condition("n", any_value=True),)}])
def test_an_id_does_not_get_round_a_filter(searcher_of, limit):
    assert searcher_of("ticket-number.jsonl").search(Query(text="T-1001", **limit)).hits == []


def test_a_number_among_words_is_no_id():
    searcher = Searcher(None)
    searcher.apply(records([{"id": "404", "text": "The lift is stuck"}, {"id": "1", "text": "I get error 404"}]))
    assert [hit.id for hit in searcher.search(Query(text="error 404")).hits] == ["1"]
    assert [hit.id for hit in searcher.search(Query(text="#404")).hits] == ["404", "1"]
