"""The features that a classifier reads in a text.

Search weighs what a text is about. A queue or an issue type also shows in how the text is written, so a classifier
reads more: pairs of words, the first line, punctuation, and the template around the message.
"""

from typing import Any, NamedTuple

import numpy as np

from nearkin_engine.numeric.arrays import Features, Floats, Hashes, Ints
from nearkin_engine.numeric.hashtable import MISSING, empty_table, home_slot, insert, look_up
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.analyser import Analysis
from nearkin_engine.text.tokens import IGNORED, Folding, extended, folded

WORD, PAIR, NGRAM, HEADLINE, PUNCTUATION, ASIDE = range(6)
"""A feature's group is in its three lowest bits. An aside is a word of a quotation, a signature or a template."""
_SHARES = (0.65, 0.2, 0.6, 0.07, 0.03, 0.12)
"""The squared length of each group's part of a vector. N-grams cover only the first words, and so get less of
theirs in a longer text."""
_LEAST_NGRAM_SHARE = 0.45
_WORDS, _PAIRED_WORDS, _SPELLED_WORDS, _HEADLINE_WORDS, _ASIDES = 500, 60, 20, 20, 150
_HEADLINE_COUNT = 3
_MARKS = 4
_SPACE, _NEWLINE = 32, 10


class Bags(NamedTuple):
    """For each text, a run of distinct features with their counts."""

    offsets: Ints
    features: Features
    counts: Floats


def tokens_of(analysis: Analysis) -> tuple[Any, ...]:
    """The arrays that `count_features` reads, with typos corrected."""
    tokens, terms = analysis.tokens, analysis.terms
    if len(analysis.corrected):
        terms = terms.copy()
        terms[analysis.corrected] = analysis.corrections
    return terms, tokens.codes, tokens.starts, tokens.ends, tokens.offsets


@kernel
def count_features(tokens: Any, pieces: Ints, folding: Folding, shortest: int, longest: int) -> Any:
    """The fields of `Bags`. Text i is made of the analysed texts from `pieces[i]` to `pieces[i + 1]`, of which the
    first is its main part. Letter n-grams have from `shortest` to `longest` characters.
    """
    terms, codes, starts, ends, bounds = tokens
    rooms = np.zeros(len(pieces) - 1, np.int64)
    for text in range(len(rooms)):
        first, end, last = bounds[pieces[text]], bounds[pieces[text] + 1], bounds[pieces[text + 1]]
        rooms[text] = 2 * min(end - first, _WORDS) + min(end - first, _PAIRED_WORDS) + min(last - end, _ASIDES)
        for token in range(first, min(end, first + max(_SPELLED_WORDS, _HEADLINE_WORDS))):
            rooms[text] += 1 + (ends[token] - starts[token] + 2) * (longest - shortest + 1)
    offsets = np.zeros(len(pieces), np.int64)
    features, counts = np.empty(rooms.sum(), np.uint32), np.zeros(rooms.sum(), np.float32)
    for text in range(len(rooms)):
        first, end, last = bounds[pieces[text]], bounds[pieces[text] + 1], bounds[pieces[text + 1]]
        found, size, in_headline = np.empty(rooms[text] + _HEADLINE_COUNT * _HEADLINE_WORDS, np.uint32), 0, True
        for token in range(first, min(end, first + _WORDS)):
            place, term = token - first, np.uint64(terms[token])
            in_headline &= place < _HEADLINE_WORDS
            for _ in range(_HEADLINE_COUNT if in_headline else 1):
                found[size] = _feature(term, WORD)
                size += 1
            if in_headline:
                found[size] = _feature(term, HEADLINE)
                size += 1
            if place < _PAIRED_WORDS:
                found[size] = _feature(extended(term, terms[token - 1] + 1 if place else 0), PAIR)
                size += 1
            if place < _SPELLED_WORDS:
                size = _add_ngrams(found, size, codes[starts[token] : ends[token]], folding, shortest, longest)
            marks, ends_line = _marks(
                codes[ends[token] : starts[token + 1] if token + 1 < end else len(codes)], folding
            )
            if marks:
                found[size] = _feature(extended(marks, int64(in_headline)), PUNCTUATION)
                size += 1
            in_headline &= not ends_line
        for token in range(end, min(last, end + _ASIDES)):
            found[size] = _feature(np.uint64(terms[token]), ASIDE)
            size += 1
        positions, count = empty_table(size), offsets[text]
        for feature in found[:size]:
            at = insert(positions, np.uint64(feature), count)
            features[at] = feature
            counts[at] += 1
            count += at == count
        offsets[text + 1] = count
    return offsets, features[: offsets[-1]], counts[: offsets[-1]]


@kernel
def _feature(key: np.uint64, group: int) -> int:
    return home_slot(key, 1 << 29) << 3 | group


@kernel
def _add_ngrams(found: Features, size: int, word: Features, folding: Folding, shortest: int, longest: int) -> int:
    """Writes the n-grams of the word, with a space at both ends, from `size` on. Returns the new size."""
    for start in range(-1, len(word)):
        key = np.uint64(0)
        for at in range(start, min(start + longest, len(word) + 1)):
            key = extended(key, folded(word[at], folding) if 0 <= at < len(word) else _SPACE)
            if at - start + 1 >= shortest:
                found[size] = _feature(key, NGRAM)
                size += 1
    return size


@kernel
def _marks(gap: Features, folding: Folding) -> tuple[np.uint64, bool]:
    """A key for the punctuation that follows a word on its line, or 0; and whether the line ends there."""
    key, count = np.uint64(0), 0
    for code in gap:
        if code == _NEWLINE or folded(code, folding) > IGNORED:
            return key, code == _NEWLINE
        if code > _SPACE and count < _MARKS:
            key, count = extended(key, int64(code)), count + 1
    return key, False


@kernel
def weigh(bags: Any, table: Hashes, idf: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """Sublinear TF-IDF over the features that `table` gives a column: the offsets, columns and values of sparse rows,
    and the share of each text's words that has a column. The last entry of `idf` is for the other features.
    """
    bounds, features, counts = bags
    columns, values = look_up(table, features.astype(np.uint64)), np.empty(len(features), np.float32)
    offsets, coverage = np.zeros(len(bounds), np.int64), np.zeros(len(bounds) - 1, np.float32)
    for text in range(len(coverage)):
        energies, shares, words = np.full(len(_SHARES), 1e-12), np.array(_SHARES), 0
        for i in range(bounds[text], bounds[text + 1]):
            values[i] = (1 + np.log(counts[i]) if counts[i] > 1 else 1) * idf[columns[i]]
            energies[features[i] & 7] += values[i] ** 2
            words += features[i] & 7 == WORD
        shares[NGRAM] *= max(_LEAST_NGRAM_SHARE, _SPELLED_WORDS / max(words, _SPELLED_WORDS))
        scales, size = np.sqrt(shares / energies), offsets[text]
        for i in range(bounds[text], bounds[text + 1]):
            if columns[i] != MISSING:
                coverage[text] += (features[i] & 7 == WORD) * values[i] ** 2 / energies[WORD]
                columns[size], values[size] = columns[i], values[i] * scales[features[i] & 7]
                size += 1
        offsets[text + 1] = size
    return offsets, columns[: offsets[-1]], values[: offsets[-1]], coverage
