"""Features: the numbers that stand for terms and sub-words, and their counts in a text.

A model numbers what it knows from zero: words, then codes (numbers, versions, error codes), then letter
trigrams. Whatever it does not know is hashed above UNKNOWN, with its kind, and can still be matched.
"""

from typing import Any, NamedTuple

import numpy as np

from nearkin_engine.numeric.arrays import Features, Floats, Hashes, Ints
from nearkin_engine.numeric.hashtable import MISSING, empty_table, home_slot, insert, look_up
from nearkin_engine.numeric.kernels import kernel
from nearkin_engine.text.tokens import IGNORED, Codes, Folding, folded

WORD, CODE, TRIGRAM = 0, 1, 2
UNKNOWN = 1 << 31
_KIND_SHIFT = 29
UNKNOWN_CODE = UNKNOWN + (CODE << _KIND_SHIFT)
FIRST_ANSWER = UNKNOWN + (3 << _KIND_SHIFT)
"""From here on, features belong to the added channels, of which the answer channel is the first."""
UNKNOWN_TRIGRAM = UNKNOWN + (TRIGRAM << _KIND_SHIFT)
_SUBWORD_WORDS = 40
_SPACE = 32
_FAINT = 0.101
"""A piece of text with no more weight than this gives no sub-words, which would only lengthen the postings."""


class Counts(NamedTuple):
    """A sparse row for each text: its distinct features, terms first, with their boosted counts or weights."""

    offsets: Ints
    features: Features
    values: Floats


@kernel
def kind_of(feature: int, first_code: int, first_trigram: int) -> int:
    if feature >= UNKNOWN:
        return (feature - UNKNOWN) >> _KIND_SHIFT
    return int(feature >= first_code) + int(feature >= first_trigram)


@kernel
def features_of(table: Hashes, keys: Hashes, kinds: Ints) -> Ints:
    """The features for terms' or trigrams' keys. `kinds` has an entry for each key, or one for all."""
    features = look_up(table, keys)
    for i in range(len(keys)):
        if features[i] == MISSING:
            features[i] = UNKNOWN + (kinds[i % len(kinds)] << _KIND_SHIFT) + home_slot(keys[i], 1 << _KIND_SHIFT)
    return features


@kernel
def trigram_keys(
    codes: Codes, starts: Ints, ends: Ints, terms: Ints, offsets: Ints, folding: Folding, first_code: int
) -> tuple[Hashes, Ints]:
    """The trigrams of each text's first words, with a space at both ends of a word; and each text's offsets."""
    keys = np.empty((ends - starts).sum(), np.uint64)
    bounds = np.zeros(len(offsets), np.int64)
    count = 0
    for text in range(len(offsets) - 1):
        for token in range(offsets[text], min(offsets[text + 1], offsets[text] + _SUBWORD_WORDS)):
            if kind_of(terms[token], first_code, UNKNOWN) != WORD:
                continue
            window = _SPACE
            for at in range(starts[token], ends[token] + 1):
                character = folded(codes[at], folding) if at < ends[token] else _SPACE
                if character > IGNORED:
                    window = ((window << 16) | character) & 0xFFFFFFFFFFFF
                    if window >> 32:
                        keys[count] = window
                        count += 1
        bounds[text + 1] = count
    return keys[:count], bounds


@kernel
def count_features(terms: Any, trigrams: Any, weights: Floats, groups: Ints) -> tuple[Ints, Features, Floats]:
    """The fields of `Counts`. Row i sums the pieces from `groups[i]` to `groups[i + 1]`, each times its weight.

    `terms` holds the tokens' features, their boosts and each piece's offsets; `trigrams` the same without boosts.
    """
    term_features, boosts, term_offsets = terms
    trigram_features, trigram_offsets = trigrams
    features = np.empty(len(term_features) + len(trigram_features), np.uint32)
    values = np.zeros(len(features), np.float32)
    offsets = np.zeros(len(groups), np.int64)
    count = 0
    for row in range(len(groups) - 1):
        first, last = groups[row], groups[row + 1]
        total = term_offsets[last] - term_offsets[first] + trigram_offsets[last] - trigram_offsets[first]
        positions = empty_table(total)
        for is_trigram in range(2):
            source, bounds = (trigram_features, trigram_offsets) if is_trigram else (term_features, term_offsets)
            for piece in range(first, last):
                if weights[piece] <= _FAINT * is_trigram:
                    continue
                for i in range(bounds[piece], bounds[piece + 1]):
                    position = insert(positions, np.uint64(source[i]), count)
                    features[position] = source[i]
                    values[position] += weights[piece] if is_trigram else weights[piece] * boosts[i]
                    count += position == count
        offsets[row + 1] = count
    return offsets, features[:count], values[:count]
