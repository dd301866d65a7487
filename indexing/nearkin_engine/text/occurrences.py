"""Finds a query's terms in stored UTF-8 texts, for their snippets.

Tokenising every hit would cost more than the search. So in plain text only the words that begin like one of the
query's are read, and the tokeniser is kept for the texts and queries that need it.
"""

from typing import Any

import numpy as np

from nearkin_engine.numeric.arrays import Array, Hashes, Ints
from nearkin_engine.numeric.bits import Bits, has, put
from nearkin_engine.numeric.hashtable import MISSING, empty_table, filled, insert, look_up, value_of
from nearkin_engine.numeric.heap import floor_of
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.compounds import FEWEST_DIGITS, is_hyphen
from nearkin_engine.text.look_alikes import in_one_script
from nearkin_engine.text.tokeniser import cut
from nearkin_engine.text.tokens import SEPARATOR, Codes, Folding, folded, is_digit
from nearkin_engine.text.utf8 import MARGIN, Bytes, code_at, decoded, is_plain, read_word, word_starts

_SOUGHT_WORDS = 40
_SIEVE = 1 << 15


@kernel
def occurrences(text: Bytes, bounds: Ints, folding: Folding, lexicon: Hashes, query: Any) -> tuple[Ints, Ints]:
    """Where the query's terms occur, in bytes, and their positions among its features.

    Text i lies from `bounds[i]` to `bounds[i + 1]`, and ends with a space. `query` holds its tokens' codes, starts,
    ends, forms and terms, its corrections and their spellings, and its features and their weights.
    """
    sieve, by_form, by_term, plain_query = _sought(query, folding)
    starts, positions = np.empty(len(text), np.int64), np.empty(len(text), np.int64)
    count = 0
    for number in range(len(bounds) - 1):
        top, bottom = bounds[number] - len(MARGIN), bounds[number + 1]
        if plain_query and is_plain(text[top:bottom]):
            found, forms = _sifted_words(text, top, bottom, sieve, folding)
        else:
            found, forms = _all_tokens(text, bounds[number], bottom, folding)
        for i, term in enumerate(look_up(lexicon, forms)):
            place = value_of(by_form, forms[i]) if term == MISSING else value_of(by_term, np.uint64(term))
            starts[count], positions[count] = found[i], place
            count += place != MISSING
    return starts[:count], positions[:count]


@kernel
def _sifted_words(text: Bytes, top: int, bottom: int, sieve: Bits, folding: Folding) -> tuple[Ints, Hashes]:
    """The starts and forms of the words that pass the sieve, and of the pairs that they form by a hyphen."""
    candidates = word_starts(text[top:bottom])
    count = 0
    for offset in candidates:
        start = candidates[count] = top + offset
        first, one = code_at(text, start)
        second, two = code_at(text, start + one)
        third = code_at(text, start + one + two)[0]
        count += has(sieve, _slot(first, second, third, folding)) | is_hyphen(second) | is_hyphen(third)
    starts, forms = np.empty(2 * count, np.int64), np.empty(2 * count, np.uint64)
    size = 0
    for start in candidates[:count]:
        form, end = read_word(text, start, np.uint64(0), folding)
        starts[size], forms[size] = start, form
        size += 1
        code, width = code_at(text, end)
        if is_hyphen(code):
            starts[size], forms[size] = start, read_word(text, end + width, form, folding)[0]
            size += forms[size] != form
    return starts[:size], forms[:size]


@kernel
def _all_tokens(text: Bytes, top: int, bottom: int, folding: Folding) -> tuple[Ints, Hashes]:
    codes, places = decoded(text, top, bottom)
    repaired = in_one_script(codes, folding)
    forms, starts, _ = cut(repaired if len(repaired) else codes, folding, int64(1))
    for token in range(len(starts)):
        starts[token] = places[starts[token]]
    return starts, forms


@kernel
def _sought(query: Any, folding: Folding) -> tuple[Bits, Hashes, Hashes, bool]:
    """A sieve of the weightiest words' beginnings; positions among the features, by form and by term; and whether
    the sieve can find all those words."""
    codes, starts, ends, forms, terms, corrections, spellings, features, weights = query
    by_term = filled(features, np.arange(len(features)))
    heaviness = np.zeros(len(weights), np.float32)
    positions = look_up(by_term, terms.view(np.uint64))
    for place in positions:
        if place != MISSING:
            heaviness[place] = weights[place]
    floor = floor_of(heaviness, _SOUGHT_WORDS)
    slots = np.empty(len(terms) + len(corrections), np.int64)
    by_form = empty_table(len(terms))
    count = irregular = int64(0)
    for token, place in enumerate(positions):
        if place != MISSING and heaviness[place] >= floor:
            insert(by_form, forms[token], place)
            word = codes[starts[token] : ends[token]]
            slots[count] = _prefix_slot(word, folding)
            irregular += _needs_tokeniser(word, folding)
            count += 1
    for i in range(len(corrections)):
        slots[count + i] = _prefix_slot(spellings[i], folding)
    sieve = np.zeros(_SIEVE // 64, np.uint64)
    put(sieve, slots[: count + len(corrections)], True)
    return sieve, by_form, by_term, irregular == 0


@kernel
def _needs_tokeniser(word: Codes, folding: Folding) -> bool:
    """Whether it ends with a sign, as C++ does, or is a number that a text may write in groups."""
    if folded(word[-1], folding) == SEPARATOR:
        return True
    digits = 0
    for code in word:
        if not is_digit(int64(code)):
            return False
        digits += 1
    return digits >= FEWEST_DIGITS


@kernel
def _prefix_slot(word: Array, folding: Folding) -> int:
    """That of the word's first three letters, whatever stands between them."""
    first = second = third = 0
    for code in word:
        if folded(int64(code), folding) != SEPARATOR and not third:
            if not first:
                first = int64(code)
            elif not second:
                second = int64(code)
            else:
                third = int64(code)
    return _slot(first, second, third, folding)


@kernel
def _slot(first: int, second: int, third: int, folding: Folding) -> int:
    """The place in the sieve of a word that starts with these characters, or ends among them."""
    second = folded(second, folding)
    return (folded(first, folding) * 1021 + second * 67 + folded(third, folding) * (second > 0)) & (_SIEVE - 1)
