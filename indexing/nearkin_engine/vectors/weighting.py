"""The kernels that turn feature counts into vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Array, Features, Floats, Ints
from nearkin_engine.numeric.kernels import int64, kernel, prefetch
from nearkin_engine.text.features import CODE, TRIGRAM, UNKNOWN, Counts, kind_of
from nearkin_engine.vectors.vectors import SPARSE_UNIT, Vectors

CHANNELS = ("dense", "lexical", "subword", "pretrained")
_DENSE, _SUBWORD, _PRETRAINED = 0, 2, 3
_UNCOVERED_WORD_SHARE = 0.5


@kernel
def vote(counts: Counts, affinity: Floats) -> Ints:
    """Each text's language, by naive Bayes. `affinity` has a column of log probabilities for each language:
    those of the terms, and last its own.
    """
    languages = np.zeros(len(counts.offsets) - 1, np.int64)
    for text in range(len(languages)):
        best = -np.inf
        for language in range(affinity.shape[1]):
            total = np.float64(affinity[-1, language])
            for feature in counts.features[counts.offsets[text] : counts.offsets[text + 1]]:
                if feature < len(affinity) - 1:
                    total += affinity[feature, language]
            if total > best:
                best, languages[text] = total, language
    return languages


@kernel
def weigh(counts: Counts, languages: Ints, idf: Floats, first_code: int, first_trigram: int) -> Floats:
    """Sublinear TF-IDF, scaled so that a text's terms have length 1, and so have its trigrams.

    `idf` has a row for each language; its last three columns are for unknown words, codes and trigrams.
    """
    units = np.empty(len(counts.values), np.float32)
    for text in range(len(languages)):
        term_energy = trigram_energy = 0.0
        boundary = counts.offsets[text]
        for i in range(counts.offsets[text], counts.offsets[text + 1]):
            feature, count = int64(counts.features[i]), counts.values[i]
            kind = kind_of(feature, first_code, first_trigram)
            column = feature if feature < UNKNOWN else idf.shape[1] - 3 + kind
            units[i] = (1 + np.log(count) if count > 1 else count) * idf[languages[text], column]
            if kind == TRIGRAM:
                trigram_energy += units[i] ** 2
            else:
                term_energy += units[i] ** 2
                boundary = i + 1
        term_scale, trigram_scale = term_energy**-0.5, trigram_energy**-0.5
        for i in range(counts.offsets[text], counts.offsets[text + 1]):
            units[i] *= term_scale if i < boundary else trigram_scale
    return units


@kernel
def project(counts: Counts, units: Floats, languages: Ints, dense_rows: NDArray[np.int32], table: Floats) -> Floats:
    """The weighted sum of each text's rows of `table`. Each language has its own block of dimensions."""
    size = table.shape[1]
    sums = np.zeros((len(languages), len(dense_rows) * size), np.float32)
    for text in range(len(languages)):
        total = sums[text, languages[text] * size : (languages[text] + 1) * size]
        own = dense_rows[languages[text]]
        end = counts.offsets[text + 1]
        for i in range(counts.offsets[text], end):
            if i + 4 < end and counts.features[i + 4] < UNKNOWN:
                for line in range(0, size, 16):
                    prefetch(table, max(0, own[counts.features[i + 4]]) * size + line)
            if counts.features[i] < UNKNOWN and own[counts.features[i]] >= 0:
                row, unit = table[own[counts.features[i]]], units[i]
                for j in range(size):
                    total[j] += unit * row[j]
    return sums


@kernel
def quantise(vectors: Floats) -> NDArray[np.int8]:
    """Each row's direction in bytes."""
    small = np.zeros(vectors.shape, np.int8)
    for row in range(len(vectors)):
        largest = 0.0
        for value in vectors[row]:
            largest = max(largest, abs(value))
        if largest > 1e-7:
            for j in range(vectors.shape[1]):
                small[row, j] = np.floor(vectors[row, j] * (127 / largest) + 0.5)
    return small


def from_floats(floats: Floats, width: int) -> Vectors:
    """Vectors with no sparse part. The first `width` columns are the dense channel, and the rest the pretrained."""
    parts = [np.ascontiguousarray(part) for part in np.split(floats, [width], axis=1)]
    scales = np.column_stack([np.abs(part).max(axis=1, initial=0) / 127 for part in parts])
    sparse = np.zeros(len(floats) + 1, np.int64), np.zeros(0, np.uint32), np.zeros(0, np.int16)
    return Vectors(quantise(parts[0]), quantise(parts[1]), scales, *sparse)


@kernel
def _length(vector: NDArray[np.int8]) -> float:
    energy = 0
    for j in range(len(vector)):
        energy += int64(vector[j]) ** 2
    return float(np.sqrt(energy))


@kernel
def encode(counts: Any, pretrained: NDArray[np.int8], tables: Any, first_code: int, first_trigram: int) -> Any:
    """The dense vectors' lengths and the fields of `Vectors`, from those of `Counts`. One call costs less than five."""
    counts = Counts(counts[0], counts[1], counts[2])
    affinity, idf, dense_rows, table, mix = tables
    languages = vote(counts, affinity)
    units = weigh(counts, languages, idf, first_code, first_trigram)
    sums = project(counts, units, languages, dense_rows, table)
    strengths = np.zeros(len(sums), np.float32)
    for text in range(len(sums)):
        for value in sums[text]:
            strengths[text] += value * value
        strengths[text] **= 0.5
    dense = quantise(sums)
    return (
        strengths,
        dense,
        pretrained,
        *blend(counts, units, languages, dense, pretrained, mix, dense_rows, first_code, first_trigram),
    )


@kernel
def blend(
    counts: Counts,
    units: Floats,
    languages: Ints,
    dense: NDArray[np.int8],
    pretrained: NDArray[np.int8],
    mix: Floats,
    dense_rows: NDArray[np.int32],
    first_code: int,
    first_trigram: int,
) -> tuple[Floats, Ints, Features, Array]:
    """Scales each channel by the root of its weight in `mix` (languages, CHANNELS). Returns the rest of `Vectors`.

    Only the lexical channel can tell one code, or one word without a dense vector, from another. So the other
    channels yield to it the share of the text that they cannot see, and an order number decides a match.
    """
    scales = np.zeros((len(languages), 2), np.float32)
    offsets = np.zeros(len(counts.offsets), np.int64)
    features = np.empty(len(units), np.uint32)
    weights = np.empty(len(units), np.int16)
    for text in range(len(languages)):
        start, end = counts.offsets[text], counts.offsets[text + 1]
        codes = uncovered = 0.0
        boundary = start
        for i in range(start, end):
            kind = kind_of(int64(counts.features[i]), first_code, first_trigram)
            boundary += kind != TRIGRAM
            if kind == CODE:
                codes += units[i] ** 2
            elif kind != TRIGRAM and (
                counts.features[i] >= UNKNOWN or dense_rows[languages[text], counts.features[i]] < 0
            ):
                uncovered += units[i] ** 2
        shares = mix[languages[text]]
        words = 1 - codes if codes < 0.9999 and end > start else 0.0
        subword = shares[_SUBWORD] * words if end > boundary else 0.0
        lexical = 1 - subword
        length = _length(dense[text])
        if length:
            share = shares[_DENSE] * max(0.0, words - _UNCOVERED_WORD_SHARE * uncovered)
            scales[text, 0] = np.sqrt(share) / length
            lexical -= share
        length = _length(pretrained[text])
        if length:
            scales[text, 1] = np.sqrt(shares[_PRETRAINED] * words) / length
            lexical -= shares[_PRETRAINED] * words
        term_scale, trigram_scale = np.sqrt(max(0.0, lexical)) * SPARSE_UNIT, np.sqrt(subword) * SPARSE_UNIT
        count = offsets[text]
        for i in range(start, end):
            features[count] = counts.features[i]
            weights[count] = units[i] * (term_scale if i < boundary else trigram_scale) + 0.5
            count += weights[count] > 0
        offsets[text + 1] = count
    return scales, offsets, features[: offsets[-1]], weights[: offsets[-1]]
