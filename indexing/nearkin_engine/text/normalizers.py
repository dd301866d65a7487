"""Normalisers: each reduces words to their base forms."""

import re
import threading
from collections.abc import Sequence
from functools import cache
from typing import Protocol

import Stemmer

from nearkin_engine.options import Normalizer as Name

_RUSSIAN = re.compile(r"[а-яё]+", re.I)


class Normalizer(Protocol):
    def __call__(self, spellings: Sequence[str], forms: Sequence[str]) -> Sequence[str | None]:
        """The base of each word, given as typed and as folded; None for a word that the dictionary lacks."""


@cache
def normalizer_for(language: str, name: Name, mystem_binary: str | None) -> Normalizer:
    """Where a language has no lemmas it gets stems, and where it has no stemmer, its words as they are."""
    if name == "mystem" and language == "ru":
        from nearkin_engine.text.mystem import MystemNormalizer

        return MystemNormalizer(mystem_binary)
    if name == "lemma" and language == "ru":
        return _Pymorphy()
    try:
        if name in ("lemma", "mystem"):
            return _Simplemma(language)
    except ValueError:
        pass
    try:
        return _unchanged if name == "none" else _Snowball(language)
    except KeyError:
        return _unchanged


def _unchanged(spellings: Sequence[str], forms: Sequence[str]) -> Sequence[str]:
    return forms


class _Snowball:
    """Stems the folded form, so that a word typed without its diacritics gets the same stem."""

    def __init__(self, language: str) -> None:
        self._stemmer = Stemmer.Stemmer(language, 0)
        self._lock = threading.Lock()

    def __call__(self, spellings: Sequence[str], forms: Sequence[str]) -> list[str]:
        with self._lock:
            return list(self._stemmer.stemWords(forms))


class _Simplemma:
    def __init__(self, language: str) -> None:
        import simplemma

        self._language = language
        simplemma.is_known("a", language)

    def __call__(self, spellings: Sequence[str], forms: Sequence[str]) -> list[str | None]:
        from simplemma import is_known, lemmatize

        return [lemmatize(word, self._language) if is_known(word, self._language) else None for word in spellings]


class _Pymorphy:
    def __init__(self) -> None:
        import pymorphy3

        self._analyzer = pymorphy3.MorphAnalyzer()

    def __call__(self, spellings: Sequence[str], forms: Sequence[str]) -> list[str | None]:
        parses = (self._analyzer.parse(form)[0] if _RUSSIAN.fullmatch(form) else None for form in forms)
        return [parse.normal_form if parse and parse.is_known else None for parse in parses]
