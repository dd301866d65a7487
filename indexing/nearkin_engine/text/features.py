"""Features: the numbers that stand for terms and sub-words, and their counts in a text.

A model numbers what it knows from zero: words, then codes (numbers, versions, error codes), then letter
trigrams. Whatever it does not know is hashed above UNKNOWN, with its kind, and can still be matched.
"""

from typing import NamedTuple

import numpy as np

from nearkin_engine.numeric.arrays import Features, Floats, Hashes, Ints
from nearkin_engine.numeric.hashtable import MISSING, empty_table, home_slot, insert, look_up
from nearkin_engine.numeric.kernels import kernel
from nearkin_engine.text.tokens import IGNORED, Codes, Folding, folded

WORD, CODE, TRIGRAM = 0, 1, 2
UNKNOWN = 1 << 31
_KIND_SHIFT = 29
UNKNOWN_TRIGRAM = UNKNOWN + (TRIGRAM << _KIND_SHIFT)
_SUBWORD_WORDS = 40
_SPACE = 32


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
def count_features(
    terms: Ints, boosts: Floats, term_offsets: Ints, trigrams: Ints, trigram_offsets: Ints
) -> tuple[Ints, Features, Floats]:
    features = np.empty(len(terms) + len(trigrams), np.uint32)
    values = np.zeros(len(features), np.float32)
    offsets = np.zeros(len(term_offsets), np.int64)
    count = 0
    for text in range(len(offsets) - 1):
        term_count = term_offsets[text + 1] - term_offsets[text]
        total = term_count + trigram_offsets[text + 1] - trigram_offsets[text]
        positions = empty_table(total)
        for i in range(total):
            if i < term_count:
                feature, boost = terms[term_offsets[text] + i], boosts[term_offsets[text] + i]
            else:
                feature, boost = trigrams[trigram_offsets[text] + i - term_count], np.float32(1)
            place = insert(positions, np.uint64(feature), count)
            features[place] = feature
            values[place] += boost
            count += place == count
        offsets[text + 1] = count
    return offsets, features[:count], values[:count]
