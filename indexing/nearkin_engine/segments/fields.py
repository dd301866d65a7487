"""Documents' filter fields as numbers, and the index that finds the rows for a condition."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from nearkin_engine.numeric.arrays import Array, Ints, offsets_of
from nearkin_engine.numeric.bits import Bits, put, uniform
from nearkin_engine.numeric.kernels import kernel
from nearkin_engine.records import CLUSTER_FIELD, Condition, Value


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

    def passing(self, condition: Condition, size: int) -> Bits:
        bits = uniform(size, condition.negated)
        for column, intervals in intervals_of(condition):
            if intervals:
                _mark(bits, *self, column, np.array(intervals, np.float64), not condition.negated)
        return bits


@kernel
def _mark(bits: Bits, columns: Ints, keys: Array, rows: Array, column: int, intervals: Array, value: bool) -> None:
    first, end = np.searchsorted(columns, column), np.searchsorted(columns, column, "right")
    keys, rows = keys[first:end], rows[first:end]
    for low, high in intervals:
        put(bits, rows[np.searchsorted(keys, low) : np.searchsorted(keys, high, "right")], value)
