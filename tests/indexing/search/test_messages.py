"""Whole messages, as queries and as documents."""

import random

import pytest

from nearkin_engine.records import Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
from tests.indexing.corpora import topical
from tests.indexing.desk import desk, subjects

QUESTION = "Paper is stuck and the printer jams."
MAIL = (
    "Greetings, everyone 🙂\n\nI trust that the trade fair went splendidly. {} Ring me whenever it suits you.\n\n"
    "Ta\nAnn\n\nOur firm never asks anybody to change a login password, nor to pay an invoice elsewhere, by letter."
)
NOTICE = "Our firm accepts no liability for opinions in this letter. Recycle it after reading."
ERROR = "The trust relationship with the primary domain is broken."


@pytest.fixture(scope="module")
def plain(build_with):
    return build_with(desk(), language="en")


@pytest.fixture(scope="module")
def mailbox(build_with):
    openings = ["Cannot sign in to my workstation", "Workstation sign in refused", "No sign in at this workstation"]
    reports = [
        Record(f"trust-{n}", 1000 + n, "", f"{openings[n % 3]} in room {n}.\n{ERROR}\n{NOTICE}") for n in range(100)
    ]
    signed = desk(lambda text, rng: f"Good day to you all. {text} {NOTICE}" if rng.random() < 0.6 else text)
    return Searcher(build_with(signed + reports, language="en"))


@pytest.mark.parametrize("markup", ["{}", "<p><b>{}</b></p>&nbsp;"])
def test_a_pasted_mail_is_matched_by_its_question(plain, markup):
    text = MAIL.format(markup.format(QUESTION))
    result = Searcher(plain).search(Query(text=text, explain=True, min_confidence=0.5))
    assert [text[start:end] for start, end in result.matched] == [QUESTION]
    assert subjects(result.hits) == {"printer"}
    assert result.hits == Searcher(plain).search(Query(text=text, explain=True, exact=True)).hits


def test_a_description_of_several_sentences_stays_whole(plain):
    text = "The printer jams every morning.\nPaper is stuck in the printer tray."
    assert Searcher(plain).search(Query(text=text, explain=True)).matched == [(0, len(text))]


def test_a_mail_on_a_foreign_subject_gets_no_hits(plain):
    assert Searcher(plain).search(Query(text=MAIL.format("How long should dough rise?"))).confidence < 0.5


def test_a_question_on_a_subject_newer_than_the_build_is_found(plain):
    searcher = Searcher(plain)
    searcher.apply([Record("new", 1000, "", "Zorblax freezes during quarterly reconciliation")])
    text = "Hello\n\nI am at home after lunch today. Zorblax freezes during reconciliation.\n\nTa\nAnn"
    assert searcher.search(Query(text=text, min_confidence=0.5)).hits[0].id == "new"


def test_a_notice_that_the_collection_repeats_counts_for_next_to_nothing(mailbox):
    bare, signed = (mailbox.search(Query(text=text, k=21)) for text in (QUESTION, f"{QUESTION} {NOTICE}"))
    assert subjects(signed.hits) == {"printer"} and signed.hits[0].score == pytest.approx(bare.hits[0].score, abs=0.02)
    assert bare.passages([f"Good day to you all. {QUESTION} {NOTICE}"])[0].text == QUESTION
    keywords = {word for cluster in mailbox.clusters() for word in cluster.keywords}
    assert "printer" in keywords and not keywords & {"liability", "recycle", "firm", "good"}


def test_a_hundred_reports_of_one_error_still_match_on_it(mailbox):
    result = mailbox.search(Query(text="trust relationship broken", k=100, min_confidence=0.5))
    assert len(result.hits) == 100 and subjects(result.hits) == {"trust"} and result.hits[-1].score > 0.3


@pytest.mark.parametrize("report", ["{}\nError 0x51: the spooler quit.", "{} and it says:\nThe spooler has quit."])
def test_an_error_among_unlike_words_is_no_boilerplate(build_with, report):
    searcher = Searcher(
        build_with(desk(lambda text, rng: report.format(text.rstrip(".")) if rng.random() < 0.3 else text))
    )
    assert searcher.search(Query(text="spooler quit")).hits[0].score > 0.3


@pytest.fixture(scope="module")
def articles(build_with):
    records = topical(120, words=200)
    return records, build_with(records, language="en")


@pytest.mark.parametrize("word", ["0x8badf00d", "zorblax"])
def test_one_code_or_new_word_in_a_long_document_is_shown(articles, word):
    records, built = articles
    searcher = Searcher(built)
    searcher.apply([Record("new", 1000, "", f"{records[0].text} {word}")])
    (hit,) = searcher.search(Query(text=f"what is {word}", min_confidence=0.5)).hits
    assert hit.id == "new" and hit.score < 0.3


def test_a_short_query_over_long_documents_relies_on_words(articles):
    records, built = articles
    few = " ".join(random.Random(0).sample(records[0].text.split(), 6))
    short, whole = (Searcher(built).search(Query(text=text)).vector for text in (few, records[0].text))
    assert (whole.floats() ** 2).sum() == pytest.approx(0.3, abs=0.02) and (short.floats() ** 2).sum() < 0.03
