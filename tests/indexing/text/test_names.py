"""With no encoder, names, numbers and codes match across scripts. The texts are model-written."""

import pytest

from nearkin_engine.records import Deletion, Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.text.names import sound_of

TEXTS = {
    "en": "We met Johnson in London",
    "ru": "Мы видели Джонсона в Лондоне",
    "antivirus": "Нам мешает Касперский, ошибка Е-1042",
    "conan": "Вчера показывали Конана и Кенана",
    "writer": "Нам нравится Пинтер",
    "other": "My parking card stopped opening the gate",
}


@pytest.fixture(scope="module")
def built(build_with):
    return build_with([Record(id, change, "", text) for change, (id, text) in enumerate(TEXTS.items(), 1)])


@pytest.mark.parametrize(
    "spellings",
    [
        "Trump Трамп Трампом Trumpas Trumpo",
        "Kavanaugh Кавано",
        "Washington Вашингтон Vašingtonas",
        "Johnson Джонсон Džonsonas",
        "Williams Уильямс",
        "Microsoft Майкрософт",
        "Sakharov Сахаров",
        "Xerox Ксерокс",
    ],
)
def test_spellings_of_a_name_have_one_sound(spellings):
    sounds = set(map(sound_of, spellings.split()))
    assert len(sounds) == 1 and sounds.isdisjoint({"", sound_of("Merkel")})


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("Johnson", {"en", "ru"}),
        ("Лондон", {"en", "ru"}),
        ("kaspersky", {"antivirus"}),
        ("E-1042", {"antivirus"}),
        ("pointer", set()),
    ],
)
def test_a_name_or_a_code_finds_the_documents_that_hold_it_in_any_script(built, query, found):
    result = Searcher(built).search(Query(text=query, explain=True))
    assert {hit.id for hit in result.hits if hit.reasons.words} == found
    assert all(passage.marks for passage in result.passages([TEXTS[id] for id in found]))


def test_two_names_of_one_language_stay_apart(built):
    first, second = built.model.analyser.analyse([("", "Конана Кенана")]).terms
    assert first != second and sound_of("Конана") == sound_of("Кенана")


def test_a_deleted_name_is_not_offered(built):
    searcher = Searcher(built)
    assert searcher.search(Query(text="Kaspersky", explain=True)).corrections == {"kaspersky": "касперский"}
    searcher.apply([Deletion("antivirus", 100)])
    assert searcher.search(Query(text="Kaspersky", explain=True)).corrections == {}


def test_a_build_in_qdrant_corrects_only_to_live_words_and_has_languages(build_with, qdrant):
    records = [Record(id, change, "", text) for change, (id, text) in enumerate(TEXTS.items(), 1)]
    searcher = Searcher(build_with(records, ann="qdrant", engines=qdrant))
    result = searcher.search(Query(text="Kaspersky parkign", explain=True))
    assert result.corrections == {"kaspersky": "касперский", "parkign": "parking"}
    assert {(hit.id, hit.language) for hit in result.hits[:2]} == {("antivirus", "ru"), ("other", "en")}
    searcher.apply([Deletion("other", 100)])
    assert searcher.search(Query(text="parkign", explain=True)).corrections == {}
