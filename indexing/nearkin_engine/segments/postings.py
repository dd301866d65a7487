"""For each feature, the rows that hold it, heaviest first."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Features, Hashes, Ints
from nearkin_engine.numeric.bits import Bits, has
from nearkin_engine.numeric.hashtable import look_up, make_table
from nearkin_engine.numeric.heap import INDEX, heapify, pop
from nearkin_engine.numeric.kernels import int64, kernel, prefetch
from nearkin_engine.text.features import UNKNOWN
from nearkin_engine.vectors.vectors import Vectors

_SHORTEST_SORTED = 200


class Postings(NamedTuple):
    """`table` maps a feature to its list; list i runs from `offsets[i]` to `offsets[i + 1]`."""

    table: Hashes
    offsets: Ints
    rows: NDArray[np.int32]
    weights: NDArray[np.int16]

    @classmethod
    def of(cls, vectors: Vectors, known_features: int) -> Self:
        if len(vectors.features) < known_features:
            features = np.unique(vectors.features)
        else:
            seen, unknown = _features_in(vectors.features, known_features)
            features = np.concatenate([np.flatnonzero(seen), np.unique(unknown)])
        table = make_table(features, np.arange(len(features)))
        return cls(table, *_invert(vectors.offsets, vectors.features, vectors.weights, table, len(features)))


@kernel
def _features_in(features: Features, known_features: int) -> tuple[NDArray[np.bool_], Features]:
    seen = np.zeros(known_features, np.bool_)
    unknown = np.empty(len(features), np.uint32)
    count = 0
    for feature in features:
        if feature < UNKNOWN:
            seen[feature] = True
        else:
            unknown[count] = feature
            count += 1
    return seen, unknown[:count]


@kernel
def lists_of(table: Hashes, features: Features) -> Ints:
    keys = np.empty(len(features), np.uint64)
    for i in range(len(features)):
        keys[i] = features[i]
    return look_up(table, keys)


@kernel
def _invert(
    row_offsets: Ints, features: Features, weights: NDArray[np.int16], table: Hashes, lists: int
) -> tuple[Ints, NDArray[np.int32], NDArray[np.int16]]:
    offsets = np.zeros(lists + 2, np.int64)
    for start in range(0, len(features), 4096):
        for number in lists_of(table, features[start : start + 4096]):
            offsets[number + 2] += 1
    for number in range(lists):
        offsets[number + 2] += offsets[number + 1]
    rows = np.empty(len(features), np.int32)
    values = np.empty(len(features), np.int16)
    for row in range(len(row_offsets) - 1):
        start = row_offsets[row]
        for i, number in enumerate(lists_of(table, features[start : row_offsets[row + 1]])):
            rows[offsets[number + 1]], values[offsets[number + 1]] = row, weights[start + i]
            offsets[number + 1] += 1
    for number in range(lists):
        if offsets[number + 1] - offsets[number] >= _SHORTEST_SORTED:
            _heaviest_first(rows[offsets[number] : offsets[number + 1]], values[offsets[number] : offsets[number + 1]])
    return offsets[:-1], rows, values


@kernel
def _heaviest_first(rows: NDArray[np.int32], weights: NDArray[np.int16]) -> None:
    """A counting sort into 128 bands of weight, which is as fine as cutting a list short needs."""
    starts = np.zeros(129, np.int64)
    for weight in weights:
        starts[128 - (weight >> 8)] += 1
    for band in range(128):
        starts[band + 1] += starts[band]
    old_rows, old_weights = rows.copy(), weights.copy()
    for i in range(len(rows)):
        band = 127 - (old_weights[i] >> 8)
        rows[starts[band]], weights[starts[band]] = old_rows[i], old_weights[i]
        starts[band] += 1


@kernel
def add_all(features: Features, weights: NDArray[np.int16], postings: Any, sums: NDArray[np.int32]) -> None:
    """Adds to each row's sum its product with a query."""
    table, offsets, rows, values = postings
    for i, number in enumerate(lists_of(table, features)):
        if number >= 0:
            weight = np.int32(weights[i])
            for at in range(np.uint64(offsets[number]), np.uint64(offsets[number + 1])):
                sums[np.uint32(rows[at])] += weight * values[at]


@kernel
def add_best(
    features: Features, weights: NDArray[np.int16], postings: Any, allowed: Bits, budget: int, sums: NDArray[np.int32]
) -> tuple[NDArray[np.uint32], float]:
    """The same for the allowed rows, from `budget` postings of the lists that give most for their length.

    Returns the rows touched, and the share of the query's weight that was read, which is 1 only if all lists were.
    """
    table, offsets, rows, values = postings
    lists = lists_of(table, features)
    heap = np.empty(len(lists), np.int64)
    size = total = int64(0)
    energy = read = 0.0
    for number in lists:
        prefetch(offsets, max(0, number))
    for i, number in enumerate(lists):
        if number >= 0:
            length = offsets[number + 1] - offsets[number]
            # The bits of a positive float are in the order of its value.
            heap[size] = int64(np.float32(float(weights[i]) ** 2 / length).view(np.int32)) << 32 | i
            size += 1
            total += length
            energy += float(weights[i]) ** 2
    heapify(heap, size)
    complete = total <= budget
    touched = np.empty(min(total, budget, len(sums)) + 1, np.uint32)
    count = np.uint64(0)
    longest = budget if complete else budget // min(4, size)
    while size and budget > 0:
        i = pop(heap, size) & INDEX
        size -= 1
        if size:
            following = offsets[lists[heap[0] & INDEX]]
            prefetch(rows, following)
            prefetch(rows, following + 16)
            prefetch(values, following)
        start, weight = offsets[lists[i]], np.int32(weights[i])
        end = min(offsets[lists[i] + 1], start + min(budget, longest))
        budget -= end - start
        read += float(weight) ** 2 * (end - start) / (offsets[lists[i] + 1] - start)
        for at in range(np.uint64(start), np.uint64(end)):
            row = np.uint32(rows[at])
            if len(allowed) == 0 or has(allowed, row):
                touched[count] = row
                count += np.uint64(sums[row] == 0)
                sums[row] += weight * values[at]
    return touched[:count], 1.0 if complete else min(0.999, read / energy)
