"""A segment in this process's memory, or mapped from a build's files."""

import threading
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from xxhash import xxh3_64_intdigest

from nearkin_engine import ann
from nearkin_engine.ann.index import Index, Proposal, without_estimates
from nearkin_engine.numeric.arrays import Array, Hashes, Ints, Strings, map_arrays, save_arrays
from nearkin_engine.numeric.bits import Bits, among, put, uniform
from nearkin_engine.numeric.hashtable import look_up, make_table
from nearkin_engine.results import Hit
from nearkin_engine.retrieval import top_k
from nearkin_engine.segments.fields import FieldIndex, Fields
from nearkin_engine.segments.postings import Postings
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.segment import Conditions
from nearkin_engine.segments.selection import Selection
from nearkin_engine.text.features import FIRST_ANSWER
from nearkin_engine.vectors.vectors import Vectors

ROWS_FILE, INDEX_FILE = "rows.arrays", "ann.index"
_BLOCK_ROWS, _BLOCK_ENTRIES = 20_000, 4_000_000
_CACHED_BYTES = 20_000_000
_NO_ROWS = np.zeros(0, np.int64)
_NO_PROPOSAL = without_estimates(_NO_ROWS)
_ALL = 1 << 40
# What one unit of effort buys.
_POSTINGS, _SHORTLIST, _RESCORED, _SCANNED = 3000, 120, 28, 500
_CLEAR_LEAD, _GROWTH = 0.16, 3
"""Misses are common where the last hit leads the rows left out by less than this share, so the effort then grows."""
_LEAST_FILTERED = 2
"""Matches are weaker under a filter, and so harder to tell apart."""
_FEW, _FEW_SHARE = 20, 0.0005
"""So few allowed rows are sooner scored one by one than through the postings."""

_scratch = threading.local()


class Efforts(BaseModel):
    """The search depth for short and for long queries. One unit reads a few thousand postings."""

    short: float
    long: float


@dataclass(frozen=True)
class LocalSegment:
    """`ranks` gives each row's place in the order of ids, and `by_rank` the reverse. With no `efforts` it is exact."""

    rows: Rows
    postings: Postings
    field_index: FieldIndex
    id_table: Hashes
    ranks: NDArray[np.int32]
    by_rank: NDArray[np.int32]
    known_features: int
    index: Index | None = None
    efforts: Efforts | None = None
    alive: Bits | None = None
    _selections: dict[Conditions, Selection] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, rows: Rows, known_features: int, index_name: str = "exact") -> Self:
        """An index may put the rows in another order."""
        index = None
        if back_end := ann.back_end(index_name):
            rows, index = back_end.build(rows)
        everything = np.arange(len(rows))
        ids = rows.ids.take(everything)
        by_rank = np.array(sorted(range(len(ids)), key=ids.__getitem__), np.int32)
        return cls(
            rows,
            Postings.of(rows.vectors, known_features),
            FieldIndex.of(rows.fields),
            make_table(_id_keys(ids), everything),
            np.argsort(by_rank).astype(np.int32),
            by_rank,
            known_features,
            index,
        )

    def save(self, folder: Path) -> None:
        rows = self.rows
        arrays: dict[str, Array] = {"ids": rows.ids.utf8, "id_offsets": rows.ids.offsets, "id_table": self.id_table}
        arrays |= {"changes": rows.changes, "clusters": rows.clusters, "ranks": self.ranks, "by_rank": self.by_rank}
        for part in (rows.vectors, rows.fields, self.postings, self.field_index):
            arrays |= {f"{type(part).__name__}.{name}": array for name, array in part._asdict().items()}
        save_arrays(folder / ROWS_FILE, arrays)
        if self.index:
            self.index.save(folder / INDEX_FILE)

    @classmethod
    def load(cls, folder: Path, known_features: int, index_name: str, efforts: Efforts | None) -> Self:
        arrays = map_arrays(folder / ROWS_FILE)
        vectors, fields, postings, field_index = (
            [arrays[f"{part.__name__}.{name}"] for name in part._fields]
            for part in (Vectors, Fields, Postings, FieldIndex)
        )
        ids = Strings(arrays["ids"], arrays["id_offsets"])
        rows = Rows(ids, arrays["changes"], arrays["clusters"], Vectors(*vectors), Fields(*fields))
        back_end = ann.back_end(index_name)
        index = back_end.load(folder / INDEX_FILE) if back_end else None
        lookups = arrays["id_table"], arrays["ranks"], arrays["by_rank"]
        return cls(rows, Postings(*postings), FieldIndex(*field_index), *lookups, known_features, index, efforts)

    def search(self, query: Vectors, k: int, conditions: Conditions, excluded: Sequence[str]) -> list[Hit]:
        effort = (self.efforts.short if is_short(query) else self.efforts.long) if self.efforts else None
        return self.rows.hits(*self.top(query, k, self.select(conditions), self.positions_of(excluded), effort))

    def top(
        self, query: Vectors, k: int, selection: Selection, excluded: Ints, effort: float | None
    ) -> tuple[Ints, Ints]:
        """The best rows and their scores in SCORE_UNITs; exactly so with no `effort`.

        A result that is doubtful, or short of `k`, is tried again with more effort.
        """
        k = min(k, selection.count)
        if not k:
            return _NO_ROWS, _NO_ROWS
        scratch = _scratch_arrays(selection.size, self.known_features)
        given = tuple(query), self._arrays
        if selection.count <= _FEW + selection.size * _FEW_SHARE and len(selection.bits):
            everything = without_estimates(selection.rows())
            sizes = k, 0, 1, selection.count
            return top_k.search(*given, selection.bits, excluded, everything, *sizes, *scratch)[:2]
        has_dense = any(query.scales[0].tolist())
        if effort is not None:
            effort *= max(1.0, (k + len(excluded) / 4) / 10) ** 0.75
            effort = max(effort, _LEAST_FILTERED * selection.is_narrow)
            retried = False
            while effort * _SHORTLIST < selection.size:
                proposal = self._propose(query, effort, selection) if has_dense else _NO_PROPOSAL
                budget = int(effort * _POSTINGS / max(0.05, selection.share) ** 0.25)
                sizes = k, budget, max(int(effort * _SHORTLIST), 4 * k), max(int(effort * _RESCORED), 2 * k)
                rows, scores, runner_up = top_k.search(*given, selection.bits, excluded, proposal, *sizes, *scratch)
                if len(rows) == k and (retried or runner_up <= (1 - _CLEAR_LEAD) * scores[-1]):
                    return rows, scores
                if len(rows) < k and not has_dense:
                    break
                effort, retried = effort * _GROWTH, True
        if has_dense:
            return top_k.scan(*given, selection.rows(), excluded, k, scratch[0])
        # Only the rows that its postings name can match a code or an unknown word.
        return top_k.search(*given, selection.bits, excluded, _NO_PROPOSAL, k, _ALL, _ALL, _ALL, *scratch)[:2]

    def _propose(self, query: Vectors, effort: float, selection: Selection) -> Proposal:
        """Rows that the dense channels speak for; or all allowed rows, where they are few."""
        if self.index is None or selection.count <= effort * _SCANNED:
            return without_estimates(selection.rows())
        return self.index.propose(query, effort, selection)

    def count(self, conditions: Conditions) -> int:
        return self.select(conditions).count

    def blocks(self, conditions: Conditions) -> Iterator[Rows]:
        rows = self.select(conditions).rows()
        step = max(1, min(_BLOCK_ROWS, _BLOCK_ENTRIES * len(self.rows) // (len(self.rows.vectors.features) + 1)))
        for start in range(0, len(rows), step):
            yield self.rows.take(rows[start : start + step])

    def find(self, ids: Collection[str]) -> Rows:
        return self.rows.take(self.positions_of(ids))

    def without(self, ids: Collection[str]) -> Self:
        rows = self.positions_of(ids)
        if not len(rows):
            return self
        alive = uniform(len(self.rows), True) if self.alive is None else self.alive.copy()
        put(alive, rows.astype(np.int32), False)
        return replace(self, alive=alive)

    def holds(self, feature: int) -> bool:
        (number,) = look_up(self.postings.table, np.array([feature], np.uint64))
        if number < 0 or self.alive is None:
            return bool(number >= 0)
        start, end = self.postings.offsets[number : number + 2]
        return len(among(self.alive, self.postings.rows[start:end].astype(np.int64))) > 0

    def select(self, conditions: Conditions) -> Selection:
        selection = self._selections.get(conditions)
        if selection is None:
            bits = self.alive
            for condition in conditions:
                passing = self.field_index.passing(condition, len(self.rows))
                bits = passing if bits is None else np.bitwise_and(passing, bits, out=passing)
            if len(self._selections) > min(256, 8 * _CACHED_BYTES // (len(self.rows) + 1)):
                self._selections.clear()
            selection = self._selections[conditions] = Selection(bits, len(self.rows))
        return selection

    @cached_property
    def has_added_channels(self) -> bool:
        return bool(self.rows.vectors.features.max(initial=0) >= FIRST_ANSWER)

    @cached_property
    def _arrays(self) -> tuple[tuple[Array, ...], tuple[Array, ...], NDArray[np.int32], NDArray[np.int32]]:
        return tuple(self.rows.vectors), tuple(self.postings), self.ranks, self.by_rank

    def positions_of(self, ids: Collection[str]) -> Ints:
        """The rows of those of the documents that are here and not hidden."""
        if not ids:
            return _NO_ROWS
        rows = look_up(self.id_table, _id_keys(ids))
        return rows[rows >= 0] if self.alive is None else among(self.alive, rows)


def is_short(query: Vectors) -> bool:
    """Short queries have a search depth of their own."""
    return len(query.features) <= 24


def _id_keys(ids: Collection[str]) -> Hashes:
    return np.array([xxh3_64_intdigest(id.encode()) for id in ids], np.uint64)


def _scratch_arrays(rows: int, features: int) -> tuple[NDArray[np.int32], NDArray[np.int16]]:
    """This thread's zeroed arrays, of at least these sizes. All segments share them."""
    sums, lookup = getattr(_scratch, "arrays", None) or (np.zeros(0, np.int32), np.zeros(0, np.int16))
    if len(sums) <= rows or len(lookup) <= features:
        sums, lookup = np.zeros(max(len(sums), rows + 1), np.int32), np.zeros(max(len(lookup), features + 1), np.int16)
        _scratch.arrays = sums, lookup
    return sums, lookup
