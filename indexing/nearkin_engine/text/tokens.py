"""Tokens, and how their characters are read. A token is known by the hash of its folded characters, its *form*."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Floats, Hashes, Ints
from nearkin_engine.numeric.kernels import int64, kernel

Folding = NDArray[np.uint16]
"""For each code point: SEPARATOR, IGNORED, or the character that it is read as. The last stands for all beyond."""
Codes = NDArray[np.uint32]
Spans = tuple[Hashes, Ints, Ints]
"""Tokens' forms, starts and ends, in the order of their ends."""

SEPARATOR = 0
IGNORED = 1
HASH_BASE = np.uint64(0x100000001B3A7F65)
LONGEST_TOKEN = 80
BASIC_PLANE = 0x10000

_KEPT_SIGNS = "./:+#"
_KEPT_CODES = tuple(map(ord, _KEPT_SIGNS))
_MATHEMATICAL = range(0x1D400, 0x1D800)
_DECORATED = (range(0x250, 0x2B0), range(0x1D00, 0x1D23), range(0x24B6, 0x24EA), range(0xA730, 0xA7B0))
_BOXED = range(0x1F130, 0x1F18A)
_DECORATED_NAME = re.compile(r"(?:LETTER SMALL CAPITAL|(?:CIRCLED|SQUARED) LATIN \w+ LETTER) ([A-Z])$")


@cache
def make_folding(fold_case: bool, fold_diacritics: bool) -> Folding:
    folding = np.zeros(_BOXED.stop + 1, np.uint16)
    for code in chain(range(BASIC_PLANE), _MATHEMATICAL):
        character = chr(code)
        category = unicodedata.category(character)
        if 0x300 <= code < 0x370 or character in "\u00ad\u200c\u200d\u2060\ufeff" or 0xFE00 <= code <= 0xFE0F:
            folding[code] = IGNORED
        elif category[0] in "LM" or category == "Nd":
            if len(plain := unicodedata.normalize("NFKC", character)) == 1:
                character = plain
            if fold_case:
                character = character.lower()[0]
            # Й is a letter of its own, and so are the marked letters of most scripts beyond these.
            if fold_diacritics and (code < 0x250 or 0x370 <= code < 0x400 or character in "ёЁ"):
                character = unicodedata.normalize("NFD", character)[0]
            folding[code] = ord(character) if ord(character) < BASIC_PLANE else code
    # Unicode counts these as symbols or as letters of their own, but people use them as fonts.
    for code in chain(*_DECORATED, _BOXED):
        if letter := _DECORATED_NAME.search(name := unicodedata.name(chr(code), "")):
            folding[code] = folding[ord(letter[1].lower() if "SMALL" in name else letter[1])]
    return folding


@dataclass(slots=True)
class Tokens:
    """The tokens of several texts. Text i owns the tokens from `offsets[i]` to `offsets[i + 1]`.

    `starts` and `ends` index both `source` and `codes`. `boosts` is what an occurrence adds to its term's count.
    Tokens may overlap, and are in the order of their ends: `Wi-Fi` gives `Wi`, `Fi` and `Wi-Fi`.
    """

    source: str
    codes: Codes
    forms: Hashes
    starts: Ints
    ends: Ints
    boosts: Floats
    offsets: Ints
    bounds: Ints
    """Where each title and each body starts in `source`, and where the source ends."""

    def spelling(self, token: int) -> str:
        return self.source[self.starts[token] : self.ends[token]]


@kernel
def folded(code: int, folding: Folding) -> int:
    return int64(folding[np.uint64(min(code, len(folding) - 1))])


@kernel
def extended(form: np.uint64, character: int) -> np.uint64:
    """The form with one more character."""
    return form * HASH_BASE + np.uint64(character)


@kernel
def is_digit(character: int) -> bool:
    return 48 <= character <= 57


@kernel
def form_of(codes: Codes, start: int, end: int, folding: Folding) -> np.uint64:
    """The form of a span. The signs of `2.3.1` and `C++` are part of it; hyphens and spaces are not."""
    form = np.uint64(0)
    for at in range(start, end):
        character = folded(codes[at], folding)
        if character > IGNORED:
            form = extended(form, character)
        elif int64(codes[at]) in _KEPT_CODES:
            form = extended(form, int64(codes[at]))
    return form


def fold_characters(word: str, folding: Folding) -> str:
    """The characters that a token's form is the hash of."""
    table, last = folding.data, len(folding) - 1
    return "".join(
        [
            chr(code) if (code := table[min(ord(letter), last)]) > IGNORED else letter if letter in _KEPT_SIGNS else ""
            for letter in word
        ]
    )


def codes_of(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def text_of(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")
