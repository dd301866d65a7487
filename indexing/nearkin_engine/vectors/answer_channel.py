"""The answer channel: what a document's answer, and the other questions that got it, add to the document's vector.

The channel has features of its own, one for each term and sub-word, so it never passes for the document's own words.
It holds only what the question lacks, and comes on top of the unit vector: a copy of the question still scores 1.
"""

from typing import Any

import numpy as np

from nearkin_engine.numeric.arrays import Array, Features, Floats, Ints
from nearkin_engine.numeric.hashtable import empty_table, insert
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.features import FIRST_ANSWER
from nearkin_engine.vectors.vectors import SPARSE_UNIT, Vectors

_QUERY_GAIN = 2
"""A query bears most of the channel's weight, so that two documents' score hardly depends on their answers."""
LONGEST = 0.36
"""The greatest length of a document's answer channel."""
_POOL_WEIGHT = 0.8


def answer_feature(feature: int) -> int:
    return FIRST_ANSWER | feature


def seeking_answers(query: Vectors) -> Vectors:
    """A one-row query that also matches the answer channel."""
    features, weights = _mirrored(query.features, query.weights)
    return query._replace(offsets=np.array([0, len(features)]), features=features, weights=weights)


def with_answers(questions: Vectors, answers: Vectors, weights: Floats, pools: Any, pool_rows: Ints) -> Vectors:
    """Row i takes in `answers[i]` times `weights[i]`, and row `pool_rows[i]` of the `pools` unless that is -1."""
    offsets, features, values = _joined(questions.sparse_arrays, answers.sparse_arrays, weights, pools, pool_rows)
    return questions._replace(offsets=offsets, features=features, weights=values)


@kernel
def _mirrored(features: Features, weights: Array) -> tuple[Features, Array]:
    all_features, all_weights = np.empty(2 * len(features), np.uint32), np.empty(2 * len(features), np.int16)
    positions, count = empty_table(len(features)), len(features)
    for i in range(len(features)):
        all_features[i], all_weights[i] = features[i], weights[i]
        if insert(positions, np.uint64(FIRST_ANSWER | features[i]), count) == count:
            all_features[count] = FIRST_ANSWER | features[i]
            all_weights[count] = min(SPARSE_UNIT, _QUERY_GAIN * int64(weights[i]))
            count += 1
    return all_features[:count], all_weights[:count]


@kernel
def _joined(own: Any, answers: Any, weights: Floats, pools: Any, pool_rows: Ints) -> tuple[Ints, Features, Array]:
    size = len(own[1]) + len(answers[1])
    for pool in pool_rows:
        size += pools[0][pool + 1] - pools[0][pool] if pool >= 0 else 0
    features, values, rounded = np.empty(size, np.uint32), np.zeros(size, np.float32), np.empty(size, np.int16)
    offsets = np.zeros(len(weights) + 1, np.int64)
    for row in range(len(weights)):
        count, pool = offsets[row], pool_rows[row]
        spans = (answers[0][row], answers[0][row + 1]), (pools[0][max(0, pool)], pools[0][pool + 1])
        positions = empty_table(own[0][row + 1] - own[0][row] + spans[0][1] - spans[0][0] + spans[1][1] - spans[1][0])
        for at in range(own[0][row], own[0][row + 1]):
            features[count], rounded[count] = own[1][at], own[2][at]
            insert(positions, np.uint64(FIRST_ANSWER | own[1][at]), count)
            count += 1
        first = count
        for is_pool in range(2):
            (_, source, source_weights), (start, end) = pools if is_pool else answers, spans[is_pool]
            energy = 0.0
            for at in range(start, end):
                energy += int64(source_weights[at]) ** 2
            scale = (_POOL_WEIGHT if is_pool else weights[row]) / np.sqrt(energy)
            for at in range(start, end):
                position = insert(positions, np.uint64(FIRST_ANSWER | source[at]), count)
                if position == count:
                    features[count], values[count] = FIRST_ANSWER | source[at], 0
                    count += 1
                values[position] += source_weights[at] * scale
        energy = 1e-9
        for at in range(first, count):
            energy += values[at] ** 2
        scale = LONGEST * SPARSE_UNIT / max(1.0, np.sqrt(energy))
        for at in range(first, count):
            rounded[at] = max(1.0, values[at] * scale)
        offsets[row + 1] = count
    return offsets, features[: offsets[-1]], rounded[: offsets[-1]]
