"""Cuts texts into tokens. A token is known by the hash of its folded characters, its *form*."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Floats, Hashes, Ints, offsets_of
from nearkin_engine.numeric.kernels import int64, kernel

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
    """`parts` holds each text's title, then its body. In the source, a line break follows each."""
    source = "\n".join([*parts, ""])
    codes = np.frombuffer(source.encode("utf-32-le", "surrogatepass"), np.uint32)
    bounds = offsets_of([len(part) + 1 for part in parts])
    return Tokens(source, codes, *_tokenise(codes, bounds, folding, shortest))


@kernel
def folded(code: int, folding: Folding) -> int:
    """The last character of the basic plane is a separator, and stands for all beyond it."""
    return int64(folding[np.uint64(min(code, 0xFFFF))])


@kernel
def extended(form: np.uint64, character: int) -> np.uint64:
    """The form with one more character."""
    return form * HASH_BASE + np.uint64(character)


@kernel
def _word_runs(codes: Codes, folding: Folding) -> tuple[Hashes, NDArray[np.int32], NDArray[np.int32]]:
    """The forms, starts and ends of the runs of letters and digits. Word ends cannot be predicted, so no branch
    here depends on them."""
    forms = np.empty(len(codes) // 2 + 1, np.uint64)
    starts = np.empty(len(forms), np.int32)
    ends = np.empty(len(forms), np.int32)
    form = count = np.uint64(0)
    start = 0
    for at in range(len(codes)):
        character = folded(codes[at], folding)
        if character == IGNORED:
            continue
        forms[count], starts[count], ends[count] = form, start, at
        inside = np.uint64(character != SEPARATOR)
        count += np.uint64(form != 0) & (inside ^ np.uint64(1))
        form = extended(form, character) & -inside
        start += (at + 1 - start) & (int64(inside) - 1)
    return forms[:count], starts[:count], ends[:count]


@kernel
def _tokenise(codes: Codes, bounds: Ints, folding: Folding, shortest: int) -> tuple[Hashes, Ints, Ints, Floats, Ints]:
    """Runs of letters and digits. Runs joined by - _ . / or : that hold a digit are also one token together.

    So `E-1042` yields `e`, `1042` and `e1042`. Words count more in a title or, without one, near the start.
    """
    run_forms, run_starts, run_ends = _word_runs(codes, folding)
    forms = np.empty(len(run_forms) * 3 // 2, np.uint64)
    starts = np.empty(len(forms), np.int64)
    ends = np.empty(len(forms), np.int64)
    boosts = np.ones(len(forms), np.float32)
    offsets = np.zeros(len(bounds) // 2 + 1, np.int64)
    count = run = first_joined = 0
    for part in range(len(bounds) - 1):
        first = count
        while run < len(run_forms) and run_ends[run] < bounds[part + 1]:
            start, end = int64(run_starts[run]), int64(run_ends[run])
            forms[count], starts[count], ends[count] = run_forms[run], start, end
            count += int64(shortest <= end - start <= LONGEST_TOKEN)
            run += 1
            if codes[end] != 32 and run < len(run_forms) and run_starts[run] == end + 1 and _joins(codes[end]):
                continue
            if run - first_joined > 1 and end - run_starts[first_joined] <= LONGEST_TOKEN:
                starts[count], ends[count] = run_starts[first_joined], end
                forms[count] = _compound_form(codes, starts[count], end, folding)
                count += int64(forms[count] != 0)
            first_joined = run
        if part % 2 == 0:
            boosts[first:count] = _TITLE_BOOST
        elif first == offsets[part // 2]:
            lead = boosts[first:count]
            for place in range(len(lead)):
                lead[place] += (_TITLE_BOOST - 1) * min(1.0, _LEAD_WORDS / (place + 1)) ** 2
        offsets[part // 2 + 1] = count
    return forms[:count], starts[:count], ends[:count], boosts[:count], offsets


@kernel
def _joins(code: int) -> bool:
    return 45 <= code <= 47 or code == 58 or code == 95 or 0x2010 <= code <= 0x2011


@kernel
def _compound_form(codes: Codes, start: int, end: int, folding: Folding) -> np.uint64:
    """The form of joined runs, or 0 if they hold no digit."""
    form = np.uint64(0)
    digits = False
    for at in range(start, end):
        character = folded(codes[at], folding)
        if character > IGNORED:
            form = extended(form, character)
            digits |= character <= 57
        elif codes[at] == 46 or codes[at] == 47 or codes[at] == 58:
            form = extended(form, codes[at])
    return form if digits else np.uint64(0)


def fold_characters(word: str, folding: Folding) -> str:
    """The characters that a token's form is the hash of."""
    table = folding.data
    return "".join(
        [
            chr(code) if (code := table[ord(letter)]) > IGNORED else letter if letter in "./:" else ""
            for letter in word
            if letter <= "\uffff"
        ]
    )
