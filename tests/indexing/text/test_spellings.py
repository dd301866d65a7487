"""One thing, spelled in two ways, is found. The texts are model-written."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Deletion, Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.text import analyser
from nearkin_engine.text.dictionary import dictionary_of, is_word
from nearkin_engine.text.tokeniser import tokenise
from nearkin_engine.text.tokens import BASIC_PLANE, codes_of, form_of, make_folding

FOLDING = make_folding(True, True)
TEXTS = {
    "onec": "Не запускается 1С после обновления",
    "zoom": "Не запускается Zoom после обновления",
    "printer-ru": "Сломался принтер в бухгалтерии",
    "server": "Почтовый cepвep недоступен",
    "screen": "На экране полосы",
    "ship": "Сигнал с борта получен",
    "plate": "Пропуск для А123ВС",
    "part": "Нужен картридж ТК-1170",
    "invoice": "Negavau sąskaitos už gruodį",
    "wifi": "The Wi-Fi drops in the lobby",
    "email": "My email bounces",
    "printer": "The printer is offline",
    "phone": "Calls to +370 600 00000 fail",
    "other-phone": "Calls to +370 600 00001 fail",
    "mobile": "Texts to 84951234567 are lost",
    "us-phone": "Faxes to 555.123.4567 are blank",
    "c": "Install the C compiler",
    "cpp": "Install the C++ compiler",
    "csharp": "Install the C# compiler",
    "zh": "我的打印机无法连接到网络，请帮忙处理",
    "zh-mail": "我的邮箱无法登录Outlook",
    "ja": "プリンターが紙詰まりを起こしています",
    "ja-password": "パスワードを忘れてしまいました",
    "th": "เครื่องพิมพ์ไม่ทำงานตั้งแต่เมื่อวาน",
    "th-password": "ฉันลืมรหัสผ่านของอีเมล",
    "ko": "비밀번호를 잊어버렸습니다",
}


@pytest.fixture(scope="module")
def built(build_with):
    return build_with([Record(id, change, "", text) for change, (id, text) in enumerate(TEXTS.items(), 1)])


def spellings(text):
    tokens = tokenise(["", text], FOLDING, 1)
    return [tokens.spelling(token) for token in range(len(tokens.forms))]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Не запускается 1C", "onec"),
        ("пpинтep", "printer-ru"),
        ("сервер", "server"),
        ("рrintеr", "printer"),
        ("a123bc", "plate"),
        ("TK1170", "part"),
        ("ghbynth", "printer-ru"),
        ("ghbynths", "printer-ru"),
        ("'rhfyt", "screen"),
        (",e[ufknthbb,", "printer-ru"),
        ("Yt pfgecrftncz Zoom", "zoom"),
        ("зкштеук", "printer"),
        ("s1skaitos", "invoice"),
        ("wifi", "wifi"),
        ("wi fi", "wifi"),
        ("e-mail", "email"),
        ("off line", "printer"),
        ("+37060000000", "phone"),
        ("+370 (600) 000-01", "other-phone"),
        ("8 (495) 123-45-67", "mobile"),
        ("5551234567", "us-phone"),
        ("𝐩𝐫𝐢𝐧𝐭𝐞𝐫", "printer"),
        ("ⓟⓡⓘⓝⓣⓔⓡ", "printer"),
        ("ᴘʀɪɴᴛᴇʀ", "printer"),
        ("🅿🆁🅸🅽🆃🅴🆁", "printer"),
        ("Install the C compiler", "c"),
        ("Install the c++ compiler", "cpp"),
        ("С++", "cpp"),
        ("C#", "csharp"),
        ("打印机无法连接", "zh"),
        ("outlook", "zh-mail"),
        ("紙詰まり", "ja"),
        ("ﾊﾟｽﾜｰﾄﾞ", "ja-password"),
        ("ลืมรหัสผ่าน", "th-password"),
        ("เครื่องพิมพ์", "th"),
        ("비밀번호", "ko"),
    ],
)
def test_another_spelling_finds_the_document_and_is_marked_in_it(built, query, first):
    result = Searcher(built).search(Query(text=query, explain=True))
    assert result.hits[0].id == first
    assert result.passages([TEXTS[first]])[0].marks


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ("wifi", "Wi-Fi"),
        ("e-mail", "email"),
        ("E1042", "E-1042"),
        ("принтер", "пpинтep"),
        ("1C", "1С"),
        ("printer", "𝐩𝐫𝐢𝐧𝐭𝐞𝐫"),
        ("37060000000", "370 600 00000"),
        ("C#", "C#"),
        ("打印机", "打印机"),
        ("รหัสผ่าน", "รหัสผ่าน"),
    ],
)
def test_a_snippet_goes_to_the_other_spelling(query, written):
    filler = "Plan C is fine, and so is the rest. " * 30
    (found,) = Searcher(None).search(Query(text=query, explain=True)).passages([f"{filler}{written}, {filler}"])
    assert [found.text[start:end] for start, end in found.marks] == [written]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++17, F# and Ticket#5", ["C++", "17", "F#", "and", "Ticket", "5"]),
        ("a+b c#d", ["a", "b", "c", "d"]),
        ("Wi-Fi-роутер", ["Wi", "Fi", "Wi-Fi", "роутер"]),
        ("600 00000 5 times", ["600", "00000", "600 00000", "5", "times"]),
        ("+33 1 23 45 67", ["33", "1", "23", "45", "67", "33 1 23 45 67"]),
        ("2024 10:30 12 345", ["2024", "10", "30", "10:30", "12", "345"]),
        ("连接WiFi", ["连", "接", "连接", "WiFi"]),
        ("SMSки", ["SMSки"]),
    ],
)
def test_tokens_of_each_kind(text, expected):
    assert spellings(text) == expected


@pytest.mark.parametrize(("spaced", "joined"), [("84 951 234 567", "84951234567"), ("off-line", "offline")])
def test_parts_that_no_document_has_do_not_lower_the_score_of_their_whole(built, spaced, joined):
    one, other = (Searcher(built).search(Query(text=text)) for text in (spaced, joined))
    assert (one.hits, one.confidence) == (other.hits, other.confidence) and one.confidence >= 0.5


def test_a_build_of_format_1_is_read_as_it_was_made():
    tokens = tokenise(["", "C++ Wi-Fi 600 00000 打印机 пpинтep E-1"], FOLDING[:BASIC_PLANE], 1)
    found = [tokens.spelling(token) for token in range(len(tokens.forms))]
    assert found == ["C", "Wi", "Fi", "600", "00000", "打印机", "пpинтep", "E", "1", "E-1"]


@pytest.mark.parametrize(
    ("query", "corrections"),
    [
        ("pointer", {}),
        ("борща", {}),
        ("pritner", {"pritner": "printer"}),
        ("prnter", {"prnter": "printer"}),
        ("принтр", {"принтр": "принтер"}),
        ("ghbynth", {"ghbynth": "принтер"}),
    ],
)
def test_typos_are_corrected_and_real_words_are_not(built, query, corrections):
    result = Searcher(built).search(Query(text=query, explain=True))
    assert result.corrections == corrections
    assert bool(result.hits) == bool(corrections)


@pytest.mark.parametrize(("query", "holder"), [("lobyb", "wifi"), ("ghbynth", "printer-ru"), ("off line", "printer")])
def test_a_deleted_documents_words_are_no_corrections(built, query, holder):
    searcher = Searcher(built)
    assert searcher.search(Query(text=query, explain=True)).corrections
    searcher.apply([Deletion(holder, 100)])
    assert searcher.search(Query(text=query, explain=True)).corrections == {}


def test_the_next_best_correction_stands_in_for_a_deleted_word(build_with):
    searcher = Searcher(build_with([Record("a", 1, "", "Kowalska Kowalska"), Record("b", 2, "", "Kowalsky")]))
    assert searcher.search(Query(text="Kowalsko", explain=True)).corrections == {"kowalsko": "kowalska"}
    searcher.apply([Deletion("a", 3)])
    assert searcher.search(Query(text="Kowalsko", explain=True)).corrections == {"kowalsko": "kowalsky"}


def test_the_filter_holds_simplemmas_words_and_few_others():
    def share(words):
        return np.mean([is_word(held, np.uint64(form_of(codes_of(word), 0, len(word), FOLDING))) for word in words])

    held = dictionary_of(frozenset({"en", "lv"}), True, True)
    words = [word for word in DefaultDictionaryFactory().get_dictionary("lv") if word.isalpha()][::20]
    assert len(words) > 2000 and share(words) == 1
    assert share([word + "qx" for word in words]) < 0.01


def test_the_lexicon_stops_growing(monkeypatch):
    monkeypatch.setattr(analyser, "MOST_FORMS", 100)
    grown = analyser.Analyser.blank(BuildOptions())
    for start in range(1, 2000, 70):
        grown = grown.with_forms(np.arange(start, start + 70, dtype=np.uint64), np.zeros(70, np.int64))
    assert np.count_nonzero(grown.lexicon[:, 1]) == 100


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.text(max_size=20) | st.text("aрp1 -+#(.,'語กิ𝐩\u0301\u200d\n", max_size=12),
    st.sampled_from([1, 1, 3, 100]),
)
def test_any_text_is_searched_and_its_tokens_lie_inside_it(built, piece, repeats):
    text = piece * repeats
    tokens = tokenise([piece, text], FOLDING, 1)
    assert len(tokens.source) == len(piece) + len(text) + 2 and len(tokens.forms) <= 2 * len(tokens.source)
    assert (np.diff(tokens.ends) >= 0).all() and tokens.offsets[-1] == len(tokens.forms)
    assert all("\n" not in tokens.spelling(token) != "" for token in range(len(tokens.forms)))
    (passage,) = Searcher(built).search(Query(text=text, explain=True)).passages([text])
    edges = [edge for mark in passage.marks for edge in mark]
    assert edges == sorted(edges) and all(0 <= edge <= len(passage.text) for edge in edges)
