"""Tells correctly spelled words from typos, with a Bloom filter of the word forms in simplemma's dictionaries.

A build stores the filter, which takes a few megabytes at most that all workers share. No worker loads a dictionary.
"""

import lzma
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from nearkin_engine.numeric.arrays import Hashes
from nearkin_engine.numeric.hashtable import home_slot
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.tokens import IGNORED, Folding, extended, folded, make_folding
from nearkin_engine.text.utf8 import MARGIN, Bytes, code_at

NO_DICTIONARY = np.zeros(1, np.uint64)
_BITS_TO_A_WORD = 12
_HEADER = b"SMFC1\0"
"""Marks a front-coded list whose keys read forwards."""
_SAME_LEMMA = 254


@lru_cache(maxsize=8)
def dictionary_of(languages: frozenset[str], fold_case: bool, fold_diacritics: bool) -> Hashes:
    """A filter that holds every word of those languages that have a dictionary, and under 1% of other forms."""
    package = find_spec("simplemma")
    assert package and package.origin
    files = (Path(package.origin).parent / "strategies/dictionaries/data" / f"{code}.plzma" for code in languages)
    streams = (lzma.decompress(file.read_bytes()) for file in files if file.exists())
    folding = make_folding(fold_case, fold_diacritics)
    parts = [_forms(np.frombuffer(stream, np.uint8), folding) for stream in streams if stream.startswith(_HEADER)]
    return _filter_of(np.concatenate(parts)) if parts else NO_DICTIONARY


@kernel
def is_word(dictionary: Hashes, form: np.uint64) -> bool:
    bits = _bits_of(form)
    return bool(dictionary[home_slot(form, len(dictionary))] & bits == bits)


@kernel
def _bits_of(form: np.uint64) -> np.uint64:
    """All of a form's bits lie in one 64-bit block, so that a look-up reads memory once."""
    mixed = (form ^ (form >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = np.uint64(0)
    for shift in range(28, 64, 6):
        bits |= np.uint64(1) << (mixed >> np.uint64(shift) & np.uint64(63))
    return bits


@kernel
def _filter_of(forms: Hashes) -> Hashes:
    blocks = 1
    while 64 * blocks < _BITS_TO_A_WORD * len(forms):
        blocks *= 2
    dictionary = np.zeros(blocks, np.uint64)
    for form in forms:
        dictionary[home_slot(form, blocks)] |= _bits_of(form)
    return dictionary


@kernel
def _forms(stream: Bytes, folding: Folding) -> Hashes:
    """The forms of a dictionary's words. simplemma's own reader takes over a second and 150 MB for Russian.

    A record is the length of the prefix shared with the last word, the rest of the word, and its lemma.
    """
    count, at = _varint(stream, int64(len(_HEADER)))
    forms = np.zeros(count, np.uint64)
    word = np.zeros(1024, np.uint8)
    for i in range(count):
        shared, at = _varint(stream, at)
        rest, at = _varint(stream, at)
        length = min(shared + rest, len(word) - len(MARGIN))
        for place in range(shared, length):
            word[place] = stream[at + place - shared]
        at += rest + 1
        if stream[at - 1] != _SAME_LEMMA:
            lemma, at = _varint(stream, at)
            at += lemma
        place, form = int64(0), np.uint64(0)
        while place < length:
            code, size = code_at(word, place)
            character = folded(code, folding)
            if character > IGNORED:
                form = extended(form, character)
            place += size
        forms[i] = form
    return forms


@kernel
def _varint(stream: Bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while stream[at] >= 0x80:
        value |= int64(stream[at] & 0x7F) << shift
        shift, at = shift + 7, at + 1
    return value | int64(stream[at]) << shift, at + 1
