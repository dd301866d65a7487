"""The encoder is the English MiniLM, made multilingual by a tokeniser that translates these model-written texts."""

import json
import shutil

import numpy as np
import pytest
from huggingface_hub import snapshot_download

from nearkin_engine.analytics.stories import find_stories
from nearkin_engine.analytics.thresholds import Thresholds
from nearkin_engine.decisions.decider import Decider
from nearkin_engine.records import LANGUAGE_FIELD, Condition, Deletion, Record
from nearkin_engine.results import Query
from nearkin_engine.search.across_languages import neighbours_of_each
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.search.subset import Subset

TRANSLATIONS = {
    "Принтер на третьем этаже зажевал бумагу": "the printer on floor three has a paper jam",
    "Я не могу войти в почту": "I am unable to sign in to my mailbox",
    "Sąskaita buvo išrašyta du kartus": "the invoice was issued two times",
    "Какая завтра погода в горах": "what is tomorrow's weather in the mountains",
}
PRINTER, MAIL, INVOICE, WEATHER = TRANSLATIONS
TEXTS = {
    "printer": "The printer on the third floor has jammed the paper",
    "scanner": "The scanner on the third floor has eaten the form",
    "invoice": "The invoice was issued twice",
    "mail": "I cannot sign in to my mail",
    "gate": "My parking card stopped opening the gate",
    "printer-ru": PRINTER,
    "invoice-lt": INVOICE,
}


@pytest.fixture(scope="module")
def built(build_with, tmp_path_factory):
    source = snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=["*.json", "onnx/model.onnx"])
    folder = shutil.copytree(source, tmp_path_factory.mktemp("encoder") / "model")
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    rules = [{"type": "Replace", "pattern": {"String": old}, "content": new} for old, new in TRANSLATIONS.items()]
    tokenizer["normalizer"] = {"type": "Sequence", "normalizers": [*rules, tokenizer["normalizer"]]}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    records = [Record(id, n, "", text, {"queue": [id.split("-")[0]]}) for n, (id, text) in enumerate(TEXTS.items(), 1)]
    return build_with(records, encoder=str(folder))


def scores(result):
    return {hit.id: hit.score for hit in result.hits}


def test_a_translation_outranks_a_text_that_shares_the_querys_language_and_words(built):
    result = Searcher(built).search(Query(text=TEXTS["printer"], stored_id="printer", explain=True))
    best = result.hits[0]
    assert [hit.id for hit in result.hits[:2]] == ["printer-ru", "scanner"] and 0.7 < best.score <= 1
    assert sum(best.reasons.channels.values()) == pytest.approx(best.score, abs=1e-4)


def test_confidence_tells_a_translated_question_from_a_foreign_one(built):
    known, foreign = (Searcher(built).search(Query(text=text)) for text in (MAIL, WEATHER))
    assert known.hits[0].id == "mail" and known.confidence > 0.6 and foreign.confidence < 0.4


@pytest.mark.parametrize("options", [{}, {"mode": "duplicate"}, {"half_life": 5}])
def test_scores_depend_on_neither_the_other_hits_nor_the_path(built, options):
    searcher = Searcher(built)
    searcher.apply([Record("mail-ru", 20, "", MAIL), Deletion("invoice-lt", 21)])
    search = Decider(searcher).search
    for text in (TEXTS["mail"], PRINTER, INVOICE):
        served = scores(search(Query(text=text, **options)))
        assert served == pytest.approx(scores(search(Query(text=text, exact=True, **options))), abs=2e-6)
        first, second, *_ = served
        assert scores(search(Query(text=text, k=1, exclude_ids=(first,), **options))) == {second: served[second]}
        assert "invoice-lt" not in served


def test_a_filter_holds_across_languages(built):
    russian = (Condition(LANGUAGE_FIELD, ("ru",)),)
    assert set(scores(Searcher(built).search(Query(text=TEXTS["invoice"], conditions=russian)))) <= {"printer-ru"}


def test_a_field_is_predicted_from_documents_in_another_language(built):
    decider, query = Decider(Searcher(built)), Query(text=MAIL)
    (chances,) = decider.predict(query, decider.search(query), ["queue"], lambda hits, _: [[hit.id] for hit in hits])
    assert chances["mail"] > 0.8


def test_stories_and_related_documents_span_languages(built):
    snapshot = Searcher(built).snapshot
    subset = Subset.of(snapshot)
    stories = find_stories(subset, np.full(len(subset), np.nan), Thresholds.of(snapshot))
    groups = [set(subset.ids(stories[number])) for number in range(len(stories))]
    assert {"invoice", "invoice-lt"} in groups and any({"printer", "printer-ru"} <= group for group in groups)
    assert dict(neighbours_of_each(snapshot, 1, ()))["printer"][0].id == "printer-ru"
