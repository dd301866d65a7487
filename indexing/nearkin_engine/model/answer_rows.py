"""The kernel that makes documents' rows in the answer channel."""

from typing import Any

import numpy as np

from nearkin_engine.numeric.arrays import Floats, Ints
from nearkin_engine.numeric.hashtable import empty_table, insert
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.vectors.added import FEATURE_MASK, LONGEST, SparseRows
from nearkin_engine.vectors.vectors import SPARSE_UNIT

_POOL_WEIGHT = 0.8


@kernel
def answer_rows(own: Any, answers: Any, weights: Floats, pools: Any, pool_rows: Ints) -> SparseRows:
    """Row i sums row i of `answers` times `weights[i]`, and row `pool_rows[i]` of `pools` unless that is -1.

    It leaves out the features of row i of `own`, the question. So a copy of the question still scores 1.
    """
    size = len(answers[1]) + 1
    for pool in pool_rows:
        size += pools[0][pool + 1] - pools[0][pool] if pool >= 0 else 0
    features, values, rounded = np.empty(size, np.uint32), np.zeros(size, np.float32), np.empty(size, np.int16)
    offsets = np.zeros(len(weights) + 1, np.int64)
    for row in range(len(weights)):
        count, pool = offsets[row], pool_rows[row]
        spans = (answers[0][row], answers[0][row + 1]), (pools[0][max(0, pool)], pools[0][pool + 1])
        positions = empty_table(own[0][row + 1] - own[0][row] + spans[0][1] - spans[0][0] + spans[1][1] - spans[1][0])
        for at in range(own[0][row], own[0][row + 1]):
            # The last position is never returned.
            insert(positions, np.uint64(own[1][at] & FEATURE_MASK), size - 1)
        first = count
        for is_pool in range(2):
            (_, source, source_weights), (start, end) = pools if is_pool else answers, spans[is_pool]
            energy = 0.0
            for at in range(start, end):
                energy += int64(source_weights[at]) ** 2
            scale = (_POOL_WEIGHT if is_pool else weights[row]) / np.sqrt(energy)
            for at in range(start, end):
                position = insert(positions, np.uint64(source[at] & FEATURE_MASK), count)
                if position == count:
                    features[count], values[count] = source[at], 0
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
