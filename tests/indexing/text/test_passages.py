import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher

FILLERS = {
    "en": "Nothing else is wrong here. ",
    "ru": "Больше ничего не случилось. ",
    "lt": "Daugiau nieko neįvyko, ačiū. ",
    "wide": "これは問題ではありません 🙂 ",
}


def passage(query, text, **options):
    return Searcher(None).search(Query(text=query, **options)).passages(["short", text, ""])[1]


@pytest.mark.parametrize("filler", FILLERS.values(), ids=FILLERS)
@pytest.mark.parametrize("before", ["", "«", "„", "(", "—", "\u00a0", "🔥", "\n"])
@pytest.mark.parametrize(
    ("query", "word"), [("принтер", "ПРИНТЕР"), ("zirafa", "Žirafa"), ("ип", "ИП"), ("404", "404")]
)
def test_a_word_is_found_in_any_script_and_after_any_sign(filler, before, query, word):
    found = passage(query, f"{filler * 40}x{before or ' '}{word}, {filler * 40}", explain=True)
    assert [found.text[start:end] for start, end in found.marks] == [word]
    assert found.text.startswith("… ") and found.text.endswith(" …") and 150 < len(found.text) <= 244


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(["ab", "жук", "č", "語", "🙂", "\u00ad", " ", "  ", "\t", "\u2003", ". ", "… "]), max_size=9
    ),
    st.integers(0, 120),
    st.sampled_from(["ab", "жук", "none"]),
)
def test_a_passage_is_a_tidy_piece_of_its_text(pieces, repeats, query):
    text = "".join(pieces) * repeats
    tidy, found = " ".join(text.split()), passage(query, text).text
    if len(text) <= 240:
        assert found == tidy
    else:
        piece = found.removeprefix("… ").removesuffix(" …")
        assert piece.strip() in tidy and len(piece) <= 240


@pytest.mark.parametrize("shift", range(3))
def test_a_book_gives_a_clean_passage_from_deep_inside(shift):
    filler = f"<p>{FILLERS['ru']}</p>\n" * 5000
    found = passage("принтер", f"{filler}{'x' * shift}<p>Наш <b>принтер</b> &amp; сканер.</p>{filler}")
    assert "Наш принтер & сканер. Больше" in found.text and "<" not in found.text
    assert found.text.startswith("… ") and found.text.endswith(" …")


@pytest.mark.parametrize(
    "quoted",
    [
        "ОТ КОГО: desk\nДата: вчера\nprinter",
        "*Siuntėjas: desk\nTema: x\nprinter",
        "-----Original Message-----\nprinter",
        "At 09:15 the desk wrote:\r\nprinter",
        "> printer",
    ],
)
def test_a_passage_is_from_a_quotation_only_if_nothing_else_matches(quoted):
    assert passage("printer smears", f"It smears.\n{quoted}").text == "It smears."
    assert passage("printer", f"It jams.\n{quoted}").text.endswith("printer")
