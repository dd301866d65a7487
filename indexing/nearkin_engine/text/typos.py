"""Finds, for a word that a collection lacks, the likeliest word of the collection one slip away."""

from typing import Any

import numpy as np

from nearkin_engine.numeric.arrays import Floats, Hashes, Ints
from nearkin_engine.numeric.hashtable import MISSING, look_up, value_of
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.dictionary import is_word
from nearkin_engine.text.features import UNKNOWN
from nearkin_engine.text.ngrams import is_unspaced
from nearkin_engine.text.tokens import HASH_BASE, IGNORED, SEPARATOR, Codes, Folding, extended, folded, is_digit

MAY_BE_NAME = MISSING - 1
_SHORTEST_SWAPPED = 4
_SHORTEST_EDITED = 5
_LONGEST = 30
# In nats: a swap is one of few ways to slip, and a wrong letter one of very many.
_SWAP_COST, _EXTRA_LETTER_COST, _LOST_LETTER_COST, _WRONG_LETTER_COST = 0.0, 2.0, 1.0, 3.0
_RAREST_COST = 18.0
# The typed word stays, since it may be a new name; its IDF is the highest, so it can count for less.
_TYPED_SHARE = 0.4


@kernel
def correct(tokens: Any, lost: Ints, tables: Any, banned: Ints) -> tuple[Ints, Ints]:
    """For each of the `lost` tokens, the corrected word's term and its folded letters, padded with zeros.

    A word with no correction gets MAY_BE_NAME if it has a capital or is not in the dictionary, and else MISSING.
    `tokens` holds all tokens' codes, starts and ends; `tables` an analyser's folding, alphabet, lexicon, rarity and
    dictionary. A space inside a word is a slip too. No other slip is sought in a word of the dictionary.
    """
    codes, starts, ends = tokens
    folding, alphabet, lexicon, rarity, dictionary = tables
    terms = np.full(len(lost), MISSING, np.int64)
    spellings = np.zeros((len(lost), _LONGEST + 2), np.int64)
    word = np.zeros(_LONGEST + 2, np.int64)
    for i, token in enumerate(lost):
        for first in range(max(0, token - 1), min(token + 1, len(starts) - 1)):
            if starts[first + 1] == ends[first] + 1 and codes[ends[first]] == 32:
                length, form = _read(codes[starts[first] : ends[first + 1]], folding, word)
                term = value_of(lexicon, form)
                if length >= _SHORTEST_SWAPPED and _is_allowed(term, banned):
                    terms[i] = term
                    for at in range(len(word)):
                        spellings[i, at] = word[at] * (at < length)
        length, form = _read(codes[starts[token] : ends[token]], folding, word)
        if terms[i] != MISSING or length < _SHORTEST_SWAPPED:
            continue
        if is_word(dictionary, form):
            terms[i] = MAY_BE_NAME if _is_capital(int64(codes[starts[token]])) else MISSING
            continue
        terms[i] = MAY_BE_NAME
        forms, edits, costs = _slips(word, length, alphabet)
        found = look_up(lexicon, forms)
        best, lowest = -1, np.inf
        for j in range(len(found)):
            if found[j] != MISSING and _is_allowed(found[j], banned):
                cost = costs[j] + (rarity[found[j]] if found[j] < UNKNOWN else _RAREST_COST)
                if cost < lowest:
                    best, lowest = j, cost
        if best >= 0:
            terms[i] = found[best]
            size = 0
            for at in range(length + 1):
                for letter in (edits[best, 2], edits[best, 3]):
                    if at == edits[best, 0] and letter:
                        spellings[i, size] = letter
                        size += 1
                if at < length and not edits[best, 0] <= at < edits[best, 1]:
                    spellings[i, size] = word[at]
                    size += 1
    return terms, spellings


@kernel
def _read(codes: Codes, folding: Folding, word: Ints) -> tuple[int, np.uint64]:
    """Writes the folded letters into `word`, and returns their number and form. The number is 0 for what is never
    corrected: a code, a compound, an n-gram, or a very long word."""
    length, form = int64(0), np.uint64(0)
    for code in codes[: len(codes) * (len(codes) <= _LONGEST)]:
        character = folded(code, folding)
        if code != 32 and character != IGNORED:
            if character == SEPARATOR or is_digit(character) or is_unspaced(character):
                return int64(0), form
            word[length], form = character, extended(form, character)
            length += 1
    return length, form


@kernel
def _is_capital(code: int) -> bool:
    return 65 <= code <= 90 or 0x400 <= code < 0x430


@kernel
def _is_allowed(term: int, banned: Ints) -> bool:
    allowed = term != MISSING
    for other in banned:
        allowed &= term != other
    return allowed


@kernel
def _slips(word: Ints, length: int, alphabet: Ints) -> tuple[Hashes, Ints, Floats]:
    """The forms one slip away. An edit is (start, end, letter, letter): up to two letters replace that span."""
    heads = np.zeros(length + 1, np.uint64)
    tails = np.zeros(length + 1, np.uint64)
    powers = np.ones(length + 1, np.uint64)
    for at in range(length):
        back = length - 1 - at
        heads[at + 1] = extended(heads[at], word[at])
        tails[back] = tails[back + 1] + np.uint64(word[back]) * powers[back + 1]
        powers[back] = powers[back + 1] * HASH_BASE
    edits = np.zeros(((2 * len(alphabet) + 2) * (length + 1), 4), np.int64)
    costs = np.empty(len(edits), np.float32)
    count = 0
    for at in range(length + 1):
        if at + 1 < length:
            count = _add(edits, costs, count, at, at + 2, word[at + 1], word[at], _SWAP_COST)
        if length < _SHORTEST_EDITED:
            continue
        if at < length:
            count = _add(edits, costs, count, at, at + 1, 0, 0, _EXTRA_LETTER_COST)
        for letter in alphabet:
            if letter >> 10 == word[0] >> 10:
                count = _add(edits, costs, count, at, at, letter, 0, _LOST_LETTER_COST)
                if at < length:
                    count = _add(edits, costs, count, at, at + 1, letter, 0, _WRONG_LETTER_COST)
    forms = np.empty(count, np.uint64)
    for j in range(count):
        form = heads[edits[j, 0]]
        for letter in (edits[j, 2], edits[j, 3]):
            if letter:
                form = extended(form, letter)
        forms[j] = form * powers[edits[j, 1]] + tails[edits[j, 1]]
    return forms, edits, costs


@kernel
def _add(edits: Ints, costs: Floats, count: int, start: int, end: int, first: int, second: int, cost: float) -> int:
    edits[count, 0], edits[count, 1], edits[count, 2], edits[count, 3] = start, end, first, second
    costs[count] = cost
    return count + 1


@kernel
def with_corrections(
    terms: Ints, boosts: Floats, offsets: Ints, corrected: Ints, corrections: Ints
) -> tuple[Ints, Floats, Ints]:
    """The tokens' terms, boosts and offsets with each correction put in. `corrected` ascends."""
    all_terms = np.empty(len(terms) + len(corrected), np.int64)
    all_boosts = np.empty(len(all_terms), np.float32)
    all_offsets = np.zeros(len(offsets), np.int64)
    added = 0
    for text in range(len(offsets) - 1):
        for token in range(offsets[text], offsets[text + 1]):
            all_terms[token + added], all_boosts[token + added] = terms[token], boosts[token]
            if added < len(corrected) and corrected[added] == token:
                all_boosts[token + added] *= _TYPED_SHARE
                added += 1
                all_terms[token + added], all_boosts[token + added] = corrections[added - 1], boosts[token]
        all_offsets[text + 1] = offsets[text + 1] + added
    return all_terms, all_boosts, all_offsets
