"""A t-SNE map (van der Maaten and Hinton, 2008) of a sample of a build, on which any document can be placed."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from nearkin_engine.analytics import tsne
from nearkin_engine.clusters.sampling import LARGEST_KEY, random_keys, sample_rows
from nearkin_engine.numeric.arrays import Array, unit_rows
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.segments.rows import NO_CLUSTER, Rows
from nearkin_engine.segments.segment import Segment
from nearkin_engine.vectors.vectors import Vectors

SAMPLE = 2000
_NEIGHBOURS = 5
_NEARBY = 0.08
_NUDGE = 0.004
_MARGIN = 0.02


class Point(NamedTuple):
    """`x` and `y` are from 0 to 1."""

    id: str
    cluster: int | None
    x: float
    y: float


@dataclass(frozen=True)
class Map:
    """`coordinates` is (sample, 2). With one thread, a build always gives the same map."""

    sample: Rows
    coordinates: Array
    seed: int

    @classmethod
    def of(cls, segment: Segment, seed: int, size: int = SAMPLE) -> Self:
        """`segment` is a build's own, with nothing hidden."""
        sample = sample_rows(segment.blocks(()), size, seed)
        assert sample is not None, "a build has documents"
        return cls(sample, _lay_out(sample.vectors, seed), seed)

    def points(self, snapshot: Snapshot) -> list[Point]:
        """The sample less what has been replaced or deleted, and documents written since, sampled at the same rate."""
        assert snapshot.built is not None, "a map belongs to a build"
        parts = [snapshot.built.find(self.sample.ids.take(np.arange(len(self.sample))))]
        last = LARGEST_KEY if len(self.sample) < SAMPLE else int(random_keys(self.sample.changes, self.seed)[-1])
        blocks = (block for segment in snapshot.fresh for block in segment.blocks(()))
        if fresh := sample_rows(blocks, SAMPLE, self.seed, last):
            parts.append(fresh)
        return sorted(self._place(Rows.join(parts)), key=lambda point: point.id)

    def find(self, snapshot: Snapshot, ids: Collection[str]) -> list[Point]:
        """Those of the documents that exist, once each, in the order given."""
        wanted = dict.fromkeys(ids)
        points = {point.id: point for part in snapshot.segments for point in self._place(part.find(wanted))}
        return [points[id] for id in wanted if id in points]

    def _place(self, rows: Rows) -> list[Point]:
        sampled = dict(zip(self.sample.changes.tolist(), range(len(self.sample)), strict=True))
        at = np.array([sampled.get(change, -1) for change in rows.changes.tolist()], np.int64)
        coordinates = self.coordinates[at]
        if (at < 0).any():
            coordinates[at < 0] = self._among_neighbours(rows.take(np.flatnonzero(at < 0)))
        columns = rows.ids.take(np.arange(len(rows))), rows.clusters.tolist(), coordinates.round(4).tolist()
        return [
            Point(id, None if cluster == NO_CLUSTER else cluster, x, y)
            for id, cluster, (x, y) in zip(*columns, strict=True)
        ]

    def _among_neighbours(self, rows: Rows) -> Array:
        """Only the neighbours that lie near the best one count: the mean of two distant groups would be empty space."""
        likeness = _likeness(rows.vectors, self.sample.vectors)
        spots = self.coordinates[np.argsort(-likeness, axis=1, kind="stable")[:, :_NEIGHBOURS]]
        weights = (np.linalg.norm(spots - spots[:, :1], axis=2) < _NEARBY) / np.arange(1, spots.shape[1] + 1)
        coordinates = (spots * weights[:, :, None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)
        # Documents with the same neighbours would hide one another.
        angles = random_keys(rows.changes, self.seed) % np.uint64(360) * (np.pi / 180)
        return np.asarray(coordinates + _NUDGE * np.column_stack([np.cos(angles), np.sin(angles)]))


def _likeness(vectors: Vectors, others: Vectors) -> Array:
    """Dense cosines, which the clusters rest on too. A text with no dense vector is compared by its words."""
    likeness = unit_rows(vectors.floats()).astype(float) @ unit_rows(others.floats()).T
    bare = np.flatnonzero(~vectors.scales.any(axis=1))
    if len(bare):
        likeness[bare] = vectors.take(bare).products(others)[1]
    return np.asarray(likeness.round(6))


def _lay_out(vectors: Vectors, seed: int) -> Array:
    count = len(vectors.dense)
    if count < 2:
        return np.full((count, 2), 0.5)
    likeness = _likeness(vectors, vectors)
    coordinates = tsne.embed(np.maximum(likeness, likeness.T), seed)
    # Both axes keep one scale, so that distances on the map can be compared.
    centred = coordinates - (coordinates.min(axis=0) + coordinates.max(axis=0)) / 2
    return np.asarray(0.5 + centred * (0.5 - _MARGIN) / max(float(np.abs(centred).max()), 1e-9))
