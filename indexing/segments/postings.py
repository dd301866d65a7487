"""For each feature, the rows that hold it, heaviest first."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from indexing.arrays import Features, Hashes, Ints
from indexing.hashtable import look_up, make_table
from indexing.kernels import kernel
from indexing.model.vectors import Vectors
from indexing.text.features import UNKNOWN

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
