import json
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearkin_engine.errors import InvalidOptionError
from nearkin_engine.options import BuildOptions
from nearkin_engine.text.analyser import Analyser
from nearkin_engine.text.languages import detect_languages
from nearkin_engine.text.preparation import prepare
from nearkin_engine.text.tokeniser import tokenise
from nearkin_engine.text.tokens import HASH_BASE, fold_characters, make_folding
from tests.indexing.corpora import sample_tickets

FOLDING = make_folding(True, True)


def terms(text, **options):
    options = BuildOptions(**options)
    return Analyser.blank(options).analyse([prepare(("", text), options)]).terms.tolist()


def test_codes_are_tokens_whole_and_in_parts():
    tokens = tokenise(["", "Error E-1042 in v2.3.1: 0x80070005, e-mail."], FOLDING, 1)
    assert [tokens.spelling(token) for token in range(len(tokens.forms))] == [
        *("Error", "E", "1042", "E-1042", "in", "v2", "3", "1", "v2.3.1", "0x80070005", "e", "mail", "e-mail")
    ]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text(max_size=30) | st.text("aĖё1-._/ +#(с語ิก𝐩\u0301\u00ad", max_size=12))
def test_a_form_is_the_hash_of_the_folded_spelling(text):
    tokens = tokenise(["", text], FOLDING, 1)
    for token, form in enumerate(tokens.forms.tolist()):
        expected = 0
        for letter in fold_characters(tokens.spelling(token), FOLDING):
            expected = (expected * int(HASH_BASE) + ord(letter)) % 2**64
        assert form == expected
    assert len(terms(text, strip_markup=False)) >= bool(len(tokens.forms))


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("lt", "Sąskaitą išrašė slaptažodžių", "saskaita israse slaptazodziu"),
        ("lt", "ąžuolas", unicodedata.normalize("NFD", "ąžuolas")),
        ("ru", "Счёт ещё", "счет еще"),
        ("ru", "новый", unicodedata.normalize("NFD", "новый")),
        ("ru", "паролями printers", "пароль printer"),
        ("en", "ﬁles pass\u00adword ＶＰＮ", "file password vpn"),
        ("de", "Rechnungen", "Rechnung"),
    ],
)
def test_spellings_of_one_word_share_a_term(language, one, other):
    assert terms(one, language=language) == terms(other, language=language)


def test_spellings_of_one_code_share_a_term_and_other_codes_do_not():
    assert terms("E-1042")[-1] == terms("e1042")[-1] != terms("E-1043")[-1]
    assert terms("v2.3.1")[-1] == terms("2.3.1")[-1] != terms("23.1")[-1]


def test_each_step_can_be_turned_off():
    assert terms("VPN", fold_case=False) != terms("vpn", fold_case=False)
    assert terms("ąžuolas", fold_diacritics=False) != terms("azuolas", fold_diacritics=False)
    assert terms("printers", normalizer="none") != terms("printer", normalizer="none")
    assert terms("<b>x</b>", strip_markup=False) == terms("b x b")
    assert terms("a to the", min_word_length=3) == terms("the")


@pytest.mark.parametrize(("language", "word", "lemma"), [("ru", "людей", "человек"), ("en", "mice", "mouse")])
def test_lemmas_join_what_stems_cannot(language, word, lemma):
    assert terms(word, language=language, normalizer="lemma") == terms(lemma, language=language, normalizer="lemma")
    assert terms(word, language=language) != terms(lemma, language=language)


def test_mystem_is_driven_through_its_real_client(tmp_path):
    known = {"людей": {"lex": "человек"}, "человек": {"lex": "человек"}, "кракозябры": {"lex": "х", "qual": "bastard"}}
    stand_in = tmp_path / "mystem"
    stand_in.write_text(
        f"#!{sys.executable}\nimport json, sys\nknown = {json.dumps(known)}\nfor line in sys.stdin.buffer:\n"
        "    parts = [{'text': w, 'analysis': [known[w]] if w in known else []} for w in line.decode().split()]\n"
        "    print(json.dumps([*parts, {'text': '\\n'}]), flush=True)\n"
    )
    stand_in.chmod(0o755)
    found = terms("людей человек кракозябры х", normalizer="mystem", mystem_binary=str(stand_in))
    assert found[0] == found[1] and found[2] != found[3]


def test_mystem_is_never_downloaded():
    with pytest.raises(InvalidOptionError, match="--mystem-binary"):
        terms("людей", normalizer="mystem")


def test_each_ticket_is_given_its_language():
    tickets = sample_tickets()
    languages, numbers = detect_languages([("", ticket.text) for ticket in tickets], "auto")
    assert np.array(languages)[numbers].tolist() == [ticket.fields["language"][0] for ticket in tickets]


def test_another_language_is_detected():
    texts = [f"Meine Rechnung Nummer {n} wurde zweimal abgebucht, bitte erstatten Sie den Betrag." for n in range(9)]
    assert detect_languages([("", text) for text in texts], "auto")[0] == ["de"]


def test_an_opening_quotation_does_not_decide_the_language():
    english, russian = ([t.text for t in sample_tickets() if t.fields["language"] == [code]] for code in ("en", "ru"))
    texts = [" ".join([*english[n : n + 3], *russian[n : n + 20]]) for n in range(20)]
    assert detect_languages([("", text) for text in texts], "auto")[0] == ["ru"]
