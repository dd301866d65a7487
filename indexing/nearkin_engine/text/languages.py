"""Finds the languages of a collection, and the language of each of its texts."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from nearkin_engine.numeric.arrays import Ints

CYRILLIC = frozenset({"ru", "uk", "be", "bg", "sr", "mk", "kk", "ky", "tg", "mn", "ba", "tt"})
_EXPECTED = ("en", "ru", "lt")
_PROBE_TEXTS = 3000
_PIECES, _PIECE_CHARACTERS = 6, 60
_MOST_LANGUAGES = 4


def detect_languages(texts: Sequence[tuple[str, str]], declared: str) -> tuple[list[str], Ints]:
    """The languages, commonest first, and for each (title, body) an index into them. These come in random order."""
    languages = [declared] if declared != "auto" else _languages_of(texts[:_PROBE_TEXTS])
    if len(languages) == 1:
        return languages, np.zeros(len(texts), np.int64)
    found = [language for language, _ in _classify(texts, languages)]
    languages = [language for language, _ in Counter(found).most_common()]
    return languages, np.array([languages.index(language) for language in found], np.int64)


def _languages_of(texts: Sequence[tuple[str, str]]) -> list[str]:
    """Short texts are often taken for a neighbouring language, so only sure guesses count, and an
    unexpected language needs many more of them than an expected one."""
    guesses = _classify(texts, None)
    sure = Counter(language for language, certainty in guesses if certainty >= 0.5 and len(language) == 2)
    total = sure.total()
    languages = [
        language
        for language, count in sure.most_common()
        if count >= (max(3, 0.002 * total) if language in _EXPECTED else max(5, 0.05 * total))
    ]
    if not languages:
        language, certainty = _identifier().classify(" ".join(map(excerpts, texts[:50])))
        if certainty < 0.9 or len(language) != 2:
            language = Counter(language for language, _ in _classify(texts, _EXPECTED)).most_common()[0][0]
        languages = [language]
    return languages[:_MOST_LANGUAGES]


def _classify(texts: Sequence[tuple[str, str]], among: Sequence[str] | None) -> list[tuple[str, float]]:
    identifier = _identifier()
    identifier.set_languages(among)
    return [identifier.classify(excerpts(text)) for text in texts]


def excerpts(parts: tuple[str, str]) -> str:
    """Pieces from all over a text, since its opening may be a quotation in another language."""
    text = " ".join(parts)
    if len(text) <= _PIECES * _PIECE_CHARACTERS:
        return text
    step = len(text) // _PIECES
    return " ".join(text[piece * step : piece * step + _PIECE_CHARACTERS] for piece in range(_PIECES))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
