import random

import pytest

from nearkin_engine.records import Deletion, Record
from nearkin_engine.results import Query
from nearkin_engine.search import snapshot
from nearkin_engine.search.searcher import Searcher
from tests.indexing.corpora import numbered, sample_tickets, topical

TICKETS = {ticket.id: ticket for ticket in sample_tickets()}


def ids(searcher, text, **query):
    return [hit.id for hit in searcher.search(Query(text=text, **query)).hits]


@pytest.mark.parametrize(
    ("text", "language"), [("vpn keeps dropping", "en"), ("не печатает принтер", "ru"), ("pamiršau slaptažodį", "lt")]
)
def test_a_query_finds_tickets_in_its_own_language(tickets, text, language):
    assert [TICKETS[id].fields["language"] for id in ids(tickets, text, k=3)] == [[language]] * 3


def test_missing_diacritics_change_nothing(tickets):
    assert (
        tickets.search(Query(text="pamirsau slaptazodi")).hits == tickets.search(Query(text="pamiršau slaptažodį")).hits
    )


@pytest.mark.parametrize("typo", ["pritner", "prnter", "prinnter", "prinder"])
def test_a_typo_is_corrected_and_named(tickets, typo):
    result = tickets.search(Query(text=typo, explain=True))
    assert (result.unknown_words, result.corrections) == ([typo], {typo: "printer"})
    assert "printer" in result.hits[0].reasons.words


@pytest.mark.parametrize("text", ["zzqx wvvkj", "?!", "98127364", "щщщъъ"])
def test_a_text_that_shares_nothing_gets_nothing(tickets, text):
    for exact in (False, True):
        result = tickets.search(Query(text=text, exact=exact))
        assert (result.hits, result.cluster, result.confidence) == ([], None, 0)


def test_confidence_tells_a_real_problem_from_an_unrelated_text(tickets):
    assert tickets.search(Query(text="The VPN connection drops every few minutes")).confidence > 0.5
    unrelated = Query(text="How long should the dough rise before baking bread?", min_confidence=0.5)
    result = tickets.search(unrelated)
    assert 0 < result.confidence < 0.5 and not result.hits


def test_explain_adds_up_to_the_score(tickets):
    for hit in tickets.search(Query(text="printer prints blank pages", explain=True)).hits:
        assert sum(hit.reasons.channels.values()) == pytest.approx(hit.score, abs=1e-5)
        assert sum(hit.reasons.words.values()) == pytest.approx(hit.reasons.channels["lexical"], abs=1e-5)


def test_the_snippet_is_the_passage_that_matches(tickets):
    filler = "Nothing else is wrong here. " * 30
    (passage,) = tickets.search(Query(text="our printers Zorblax", explain=True)).passages(
        [f"<p>{filler}Our <b>printer</b> lost Zorblax. {filler}</p>"]
    )
    assert passage.text.startswith("… Our printer lost Zorblax.") and len(passage.text) < 260
    assert [passage.text[start:end] for start, end in passage.marks] == ["printer", "Zorblax"]


@pytest.mark.parametrize("code", ["0x8badf00d", "E-7741", "v9.31.7", "48213977"])
def test_a_code_decides_the_match(build_with, code):
    others = [f"error {number} when I pay" for number in range(5000, 5150)]
    searcher = Searcher(build_with(numbered([f"after the update the laptop shows {code} and restarts", *others])))
    assert ids(searcher, f"error {code}")[0] == "1"


@pytest.mark.parametrize("word", ["Zorblax", "printex"])
def test_a_word_that_the_build_never_saw_finds_new_tickets(tickets, word):
    tickets.apply([Record("new", 1000, f"{word} will not start", "It shows a white window after the update.")])
    result = tickets.search(Query(text=word, explain=True))
    assert (result.hits[0].id, result.unknown_words) == ("new", [])


def test_a_stored_document_and_its_text_share_a_cluster(tickets):
    fresh = Record("typo", 1000, "", "pritner and pasword")
    tickets.apply([fresh])
    for record in (*TICKETS.values(), fresh):
        result = tickets.search(Query(title=record.title, text=record.text, k=3))
        assert {hit.id: hit.cluster for hit in result.hits}[record.id] == result.cluster


def test_equal_scores_are_ordered_by_id(tickets):
    names = [f"copy-{number:02}" for number in range(30)]
    for change, name in enumerate(random.Random(0).sample(names, 30), 1000):
        tickets.apply([Record(name, change, "", "the badge reader is dead")])
    assert ids(tickets, "badge reader") == ids(tickets, "badge reader", exact=True) == names[:10]


def test_collapse_counts_the_copies_and_still_gives_k(tickets):
    original = TICKETS[ids(tickets, "printer")[0]]
    tickets.apply([Record(f"z{n}", 1000 + n, original.title, original.text + " Thanks" * (n % 2)) for n in range(40)])
    hits = tickets.search(Query(title=original.title, text=original.text, k=4, collapse=True)).hits
    assert [len(hit.duplicate_ids) for hit in hits] == [40, 0, 0, 0] and hits[0].id == original.id


def test_before_a_build_words_alone_match():
    searcher = Searcher(None)
    searcher.apply(numbered(["the printer is on the desk", "the the the is on", "не работают принтеры"]))
    result = searcher.search(Query(text="is the printer on"))
    assert (result.hits[0].id, result.cluster) == ("1", None)
    assert ids(searcher, "принтер") == ["3"]


def test_answers_do_not_depend_on_how_changes_were_batched(tickets_build):
    rng = random.Random(0)
    texts = [ticket.text for ticket in TICKETS.values()]
    changes = [
        Deletion(id, change) if rng.random() < 0.3 else Record(id, change, "", rng.choice(texts))
        for change, id in enumerate(rng.choices([*TICKETS, *map(str, range(80))], k=300), 1000)
    ]
    singly, at_once = Searcher(tickets_build), Searcher(tickets_build)
    at_once.apply(changes)
    for change in changes:
        singly.apply([change])
    assert len(singly.snapshot.fresh) <= 3
    for text in texts[::10]:
        assert singly.search(Query(text=text)).hits == at_once.search(Query(text=text)).hits
        assert ids(singly, text) == ids(singly, text, exact=True)


def test_past_the_limit_deletions_hold_and_additions_wait(monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_PENDING", 3)
    searcher, records = Searcher(None), topical(5, topics=1)
    searcher.apply([*records, Deletion("d00001", 6)])
    assert searcher.stale and set(ids(searcher, records[0].text)) == {"d00002", "d00003"}
