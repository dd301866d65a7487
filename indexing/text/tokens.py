"""Cuts texts into tokens. A token is known by the hash of its folded characters, its *form*."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from indexing.arrays import Floats, Hashes, Ints, offsets_of
from indexing.kernels import kernel

Folding = NDArray[np.uint16]
"""For each character of the basic plane: SEPARATOR, IGNORED, or the character that it is read as."""
Codes = NDArray[np.uint32]

SEPARATOR = 0
IGNORED = 1
HASH_BASE = np.uint64(0x100000001B3A7F65)
LONGEST_TOKEN = 80
_TITLE_BOOST = 3.0
_LEAD_WORDS = 30


@cache
def make_folding(fold_case: bool, fold_diacritics: bool) -> Folding:
    folding = np.zeros(0x10000, np.uint16)
    for code in range(len(folding)):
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
            folding[code] = ord(character) if ord(character) < len(folding) else code
    return folding


@dataclass(slots=True)
class Tokens:
    """The tokens of several texts. Text i owns the tokens from `offsets[i]` to `offsets[i + 1]`.

    `starts` and `ends` index both `source` and `codes`. `boosts` is what an occurrence adds to its term's count.
    """

    source: str
    codes: Codes
    forms: Hashes
    starts: Ints
    ends: Ints
    boosts: Floats
    offsets: Ints

    def spelling(self, token: int) -> str:
        return self.source[self.starts[token] : self.ends[token]]


def tokenise(parts: Sequence[str], folding: Folding, shortest: int) -> Tokens:
    """`parts` holds each text's title, then its body."""
    source = "\n".join(parts) + "\n"
    codes = np.frombuffer(source.encode("utf-32-le", "surrogatepass"), np.uint32)
    bounds = offsets_of([len(part) + 1 for part in parts])
    return Tokens(source, codes, *_tokenise(codes, bounds, folding, shortest))


@kernel
def folded(code: int, folding: Folding) -> int:
    return int(np.int64(folding[code])) if code < 0x10000 else SEPARATOR


@kernel
def _tokenise(codes: Codes, bounds: Ints, folding: Folding, shortest: int) -> tuple[Hashes, Ints, Ints, Floats, Ints]:
    """Runs of letters and digits. Runs joined by - _ . / or : that hold a digit are also one token together.

    So `E-1042` yields `e`, `1042` and `e1042`. Words count more in a title or, without one, near the start.
    """
    forms = np.empty(len(codes), np.uint64)
    starts = np.empty(len(codes), np.int64)
    ends = np.empty(len(codes), np.int64)
    boosts = np.empty(len(codes), np.float32)
    offsets = np.zeros(len(bounds) // 2 + 1, np.int64)
    count = 0
    for part in range(len(bounds) - 1):
        first = count
        at = bounds[part]
        run_start = at
        runs = 0
        digits = False
        while at < bounds[part + 1]:
            start = at
            form = np.uint64(0)
            while True:
                character = folded(codes[at], folding)
                if character == SEPARATOR:
                    break
                if character != IGNORED:
                    form = form * HASH_BASE + np.uint64(character)
                    digits |= character <= 57
                at += 1
            if form:
                if not runs:
                    run_start = start
                runs += 1
                if shortest <= at - start <= LONGEST_TOKEN:
                    forms[count], starts[count], ends[count] = form, start, at
                    count += 1
                joiner = codes[at]
                joined = 45 <= joiner <= 47 or joiner == 58 or joiner == 95 or 0x2010 <= joiner <= 0x2011
                if not (joined and folded(codes[at + 1], folding) > IGNORED):
                    if runs > 1 and digits and at - run_start <= LONGEST_TOKEN:
                        forms[count] = _compound_form(codes, run_start, at, folding)
                        starts[count], ends[count] = run_start, at
                        count += 1
                    runs = 0
                    digits = False
            at += 1
        titled = first > offsets[part // 2]
        for token in range(first, count):
            if part % 2 == 0:
                boosts[token] = _TITLE_BOOST
            elif titled:
                boosts[token] = 1
            else:
                boosts[token] = 1 + (_TITLE_BOOST - 1) * min(1.0, _LEAD_WORDS / (token - first + 1)) ** 2
        offsets[part // 2 + 1] = count
    return forms[:count], starts[:count], ends[:count], boosts[:count], offsets


@kernel
def _compound_form(codes: Codes, start: int, end: int, folding: Folding) -> np.uint64:
    form = np.uint64(0)
    for at in range(start, end):
        character = folded(codes[at], folding)
        if character > IGNORED:
            form = form * HASH_BASE + np.uint64(character)
        elif codes[at] == 46 or codes[at] == 47 or codes[at] == 58:
            form = form * HASH_BASE + np.uint64(codes[at])
    return form


def fold(word: str, folding: Folding) -> str:
    """The characters that a token's form is the hash of."""
    table = folding.data
    return "".join(
        [
            chr(code) if (code := table[ord(letter)]) > IGNORED else letter if letter in "./:" else ""
            for letter in word
            if letter <= "\uffff"
        ]
    )
