"""Documents' filter fields as numbers, and the index that finds the rows for a condition."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from indexing.arrays import Ints, Mask, offsets_of
from indexing.kernels import kernel
from indexing.records import CLUSTER_FIELD, Condition, Value


@lru_cache(maxsize=4096)
def column_of(field: str, words: bool) -> int:
    """A field's words and its numbers are two columns."""
    return xxh3_64_intdigest(field.encode(), seed=words) >> 1


def key_of(word: str) -> float:
    """A word's hash, cut to the 53 bits that a float holds exactly."""
    return float(xxh3_64_intdigest(word.encode()) >> 11)


def intervals_of(condition: Condition) -> Iterator[tuple[int, Sequence[tuple[float, float]]]]:
    """The columns, each with the closed intervals of keys, in which a value satisfies the condition."""
    everything = [(-np.inf, np.inf)] * condition.any_value
    yield column_of(condition.field, True), everything + [(key, key) for key in map(key_of, condition.words)]
    yield column_of(condition.field, False), [*everything, *condition.ranges]


class Fields(NamedTuple):
    """For each row, a run of (column, key) pairs."""

    offsets: Ints
    columns: Ints
    keys: NDArray[np.float64]

    @classmethod
    def of(cls, documents: Iterable[Mapping[str, Sequence[Value]]], clusters: Iterable[int]) -> Self:
        lengths, columns = [], []
        keys: list[float] = []
        for fields, cluster in zip(documents, clusters, strict=True):
            before = len(keys)
            for field, values in (*fields.items(), (CLUSTER_FIELD, [cluster] if cluster >= 0 else ())):
                for value in values:
                    columns.append(column_of(field, isinstance(value, str)))
                    keys.append(key_of(value) if isinstance(value, str) else value)
            lengths.append(len(keys) - before)
        return cls(offsets_of(lengths), np.array(columns, np.int64), np.array(keys, np.float64))


class FieldIndex(NamedTuple):
    """All (column, key, row) triples, sorted."""

    columns: Ints
    keys: NDArray[np.float64]
    rows: NDArray[np.int32]

    @classmethod
    def of(cls, fields: Fields) -> Self:
        order = np.lexsort((fields.keys, fields.columns))
        rows = np.repeat(np.arange(len(fields.offsets) - 1, dtype=np.int32), np.diff(fields.offsets))
        return cls(fields.columns[order], fields.keys[order], rows[order])

    def mask(self, condition: Condition, size: int) -> Mask:
        mask = np.full(size, condition.negated)
        for column, intervals in intervals_of(condition):
            if intervals:
                first, last = self.columns.searchsorted([column, column + 1])
                keys, rows = self.keys[first:last], self.rows[first:last]
                lows, highs = zip(*intervals, strict=True)
                for start, end in zip(keys.searchsorted(lows), keys.searchsorted(highs, "right"), strict=True):
                    _fill(mask, rows[start:end], not condition.negated)
        return mask


@kernel
def _fill(mask: Mask, rows: NDArray[np.int32], value: bool) -> None:
    for row in rows:
        mask[row] = value
