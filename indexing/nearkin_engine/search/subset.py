"""The documents of a snapshot that meet some conditions, numbered from 0, for work on many at once."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Ints, Strings, offsets_of
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.segments.fields import Fields, column_of
from nearkin_engine.segments.rows import NO_CLUSTER, Rows
from nearkin_engine.segments.segment import Conditions
from nearkin_engine.vectors.vectors import Vectors


@dataclass(frozen=True)
class Subset:
    """Each part is a segment and its ascending rows. A document's position counts through the parts in order.

    Nothing is copied, except that the rows of a segment on another machine are fetched.
    """

    parts: tuple[tuple[LocalSegment, Ints], ...]

    @classmethod
    def of(cls, snapshot: Snapshot, conditions: Conditions = (), most_fetched: int | None = None) -> Self:
        """Past `most_fetched`, a segment on another machine gives a sample: its first rows, which are in no order."""
        parts = []
        for segment in snapshot.segments:
            if isinstance(segment, LocalSegment):
                parts.append((segment, segment.select(conditions).rows()))
            elif blocks := list(_first(segment.blocks(conditions), most_fetched)):
                fetched = LocalSegment.of(Rows.join(blocks), snapshot.model.encoder.known_features)
                parts.append((fetched, np.arange(len(fetched.rows))))
        return cls(tuple(part for part in parts if len(part[1])))

    @classmethod
    def of_vectors(cls, vectors: Vectors, known_features: int) -> Self:
        """Bare vectors, in their order. Of two that score alike, the earlier is found first."""
        rows = np.arange(len(vectors.dense))
        ids = Strings.of(f"{row:08x}" for row in range(len(rows)))
        fields = Fields(np.zeros(len(rows) + 1, np.int64), np.zeros(0, np.int64), np.zeros(0))
        return cls(
            ((LocalSegment.of(Rows(ids, rows, np.full(len(rows), NO_CLUSTER), vectors, fields), known_features), rows),)
        )

    @cached_property
    def offsets(self) -> Ints:
        """Each part's first position, and the end of the last."""
        return offsets_of([len(rows) for _, rows in self.parts])

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def narrowed(self, positions: Ints) -> Self:
        """The documents at these ascending positions, numbered from 0 again."""
        return type(self)(tuple((segment, rows) for segment, rows, _ in self._split(positions)))

    def take(self, positions: Ints) -> Rows:
        """A copy of one or more documents, in the order given."""
        pieces = list(self._split(positions))
        blocks = [segment.rows.take(rows) for segment, rows, _ in pieces]
        if len(blocks) == 1:
            return blocks[0]
        return Rows.join(blocks).take(np.argsort(np.concatenate([at for _, _, at in pieces])))

    def ids(self, positions: Ints | None = None) -> list[str]:
        """Of all documents, or of these in the order given."""
        positions = np.arange(len(self)) if positions is None else positions
        ids = np.empty(len(positions), object)
        for segment, rows, at in self._split(positions):
            ids[at] = segment.rows.ids.take(rows)
        return list(ids)

    def ids_after(self, last: str, count: int) -> list[str]:
        """The `count` lowest ids that follow `last`, ascending."""
        found: list[str] = []
        for segment, rows in self.parts:
            ranks = segment.ranks[rows]
            ranks = ranks[ranks >= bisect(segment.by_rank, last, key=segment.rows.ids.__getitem__)]
            found += segment.rows.ids.take(segment.by_rank[np.sort(ranks)[:count]])
        return sorted(found)[:count]

    @cached_property
    def changes(self) -> Ints:
        return np.concatenate([np.zeros(0, np.int64), *(part.rows.changes[rows] for part, rows in self.parts)])

    @cached_property
    def clusters(self) -> Ints:
        return np.concatenate([np.zeros(0, np.int64), *(part.rows.clusters[rows] for part, rows in self.parts)])

    def numbers(self, field: str) -> NDArray[np.float64]:
        """Each document's number in a field that has at most one; NaN where it has none."""
        column, numbers = column_of(field, False), [np.zeros(0)]
        for segment, rows in self.parts:
            index = segment.field_index
            span = slice(index.columns.searchsorted(column), index.columns.searchsorted(column, "right"))
            values = np.full(len(segment.rows), np.nan)
            values[index.rows[span]] = index.keys[span]
            numbers.append(values[rows])
        return np.concatenate(numbers)

    def _split(self, positions: Ints) -> Iterator[tuple[LocalSegment, Ints, Ints]]:
        """For each part that holds some of the positions: its segment, their rows, and their places in `positions`."""
        for (segment, rows), start, end in zip(self.parts, self.offsets, self.offsets[1:], strict=False):
            if len(at := np.flatnonzero((positions >= start) & (positions < end))):
                yield segment, rows[positions[at] - start], at


def _first(blocks: Iterator[Rows], rows: int | None) -> Iterator[Rows]:
    """Whole blocks, until they hold so many rows."""
    count = 0
    for block in blocks:
        yield block
        if rows is not None and (count := count + len(block)) >= rows:
            return
