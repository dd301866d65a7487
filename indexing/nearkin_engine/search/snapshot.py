"""A collection at one change: the build's segment, and exact segments for the changes since."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from nearkin_engine.model.channels import ANSWER_SLOT
from nearkin_engine.model.crossing import Crossing
from nearkin_engine.model.model import Model
from nearkin_engine.model.reuse import reuse_rows
from nearkin_engine.model.unreadable import sparing, unreadable_ids
from nearkin_engine.numeric.arrays import Array, Features, Floats
from nearkin_engine.records import Deletion, Record, in_cluster
from nearkin_engine.results import Cluster, Hit
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.search.across_languages import with_foreign_hits
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.segment import Conditions, Segment, best_hits
from nearkin_engine.text.features import UNKNOWN
from nearkin_engine.vectors.added import feature_in
from nearkin_engine.vectors.vectors import Vectors
from nearkin_engine.vectors.weighting import from_floats

MAX_PENDING = 50_000
_MERGE_RATIO = 8
_BATCH_CHARACTERS = 2_000_000
_TYPICAL = 10


@dataclass(frozen=True)
class Snapshot:
    """Never changes, so searches need no lock. `fresh` runs from the largest segment to the newest."""

    model: Model
    built: Segment | None
    change: int
    fresh: tuple[LocalSegment, ...] = ()
    pending: int = 0
    stale: bool = False
    crossing: Crossing | None = None

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        return (self.built, *self.fresh) if self.built else self.fresh

    def after(self, changes: Sequence[Record | Deletion]) -> Self:
        """Past MAX_PENDING, a document keeps its indexed version, if any, until it is deleted or the next build."""
        room = max(0, MAX_PENDING - self.pending)
        taken = [*changes[:room], *(change for change in changes[room:] if isinstance(change, Deletion))]
        latest = {change.id: change for change in taken}
        fresh = [segment.without(latest) for segment in self.fresh]
        if records := [change for change in latest.values() if isinstance(change, Record)]:
            blocks = self._encoded(records)
            # Merging only segments of like size keeps them few, and keeps the cost of one change small.
            while fresh and len(fresh[-1].rows) <= _MERGE_RATIO * max(4, sum(map(len, blocks))):
                blocks += fresh.pop().blocks(())
            fresh.append(LocalSegment.of(Rows.join(blocks), self.model.encoder.known_features))
        built = self.built and self.built.without(latest)
        stale = self.stale or len(taken) < len(changes)
        return type(self)(self.model, built, changes[-1].change, tuple(fresh), self.pending + len(changes), stale)

    def _encoded(self, records: list[Record]) -> list[Rows]:
        blocks: list[Rows] = []
        for segment in self.segments:
            if records and len(earlier := segment.find([record.id for record in records])):
                reused, records = reuse_rows(records, earlier)
                blocks += reused
        return blocks + [sparing(batch, self.model.encode).rows for batch in _batches(records)]

    def search(self, query: Vectors, k: int, conditions: Conditions, excluded: Sequence[str]) -> list[Hit]:
        if len(self.segments) == 1:
            hits = self.segments[0].search(query, k, conditions, excluded)
        else:
            hits = best_hits((hit for part in self.segments for hit in part.search(query, k, conditions, excluded)), k)
        return with_foreign_hits(self, self.crossing, hits, query, k, conditions, excluded) if self.crossing else hits

    def across(self, crossing: Crossing | None) -> Self:
        """The view for one query, in which documents in other languages have their cross-language scores."""
        return replace(self, crossing=crossing) if crossing else self

    def holds(self, term: int) -> bool:
        """Whether any live document has the term. One that the model lacks may also stand in an answer."""
        if any(segment.holds(term) for segment in self.segments):
            return True
        in_answers = term >= UNKNOWN and (self.model.channels.in_use or self.has_fresh_channels)
        return in_answers and any(segment.holds(feature_in(ANSWER_SLOT, int(term))) for segment in self.segments)

    @cached_property
    def has_fresh_channels(self) -> bool:
        """Whether a document that came after the build has a row in an added channel."""
        return any(segment.has_added_channels for segment in self.fresh)

    @cached_property
    def unreadable(self) -> list[str]:
        """The ids of the documents that came after the build and could not be analysed."""
        return unreadable_ids(self.fresh)

    def holds_fresh(self, term: int) -> bool:
        """Whether a document that came after the build has the term."""
        return any(segment.holds(term) for segment in self.fresh)

    def pretrained_of(self, id: str) -> Array | None:
        """A stored document's pretrained channel, which is slow to compute again."""
        if self.model.encoder.sentences is None or self.stale:
            return None
        return row.vectors.pretrained if (row := self.row_of(id)) else None

    def count(self, conditions: Conditions = ()) -> int:
        return sum(segment.count(conditions) for segment in self.segments)

    def blocks(self, conditions: Conditions = ()) -> Iterator[Rows]:
        for segment in self.segments:
            yield from segment.blocks(conditions)

    def row_of(self, id: str) -> Rows | None:
        for segment in self.segments:
            # Making even an empty block of rows costs ten times the look-up.
            if (not isinstance(segment, LocalSegment) or len(segment.positions_of([id]))) and (
                row := segment.find([id])
            ):
                return row
        return None

    def features_of(self, id: str) -> Features:
        """A document's sparse features; none if it is not here."""
        for segment in self.segments:
            if not isinstance(segment, LocalSegment):
                if row := segment.find([id]):
                    return row.vectors.features
            elif len(found := segment.positions_of([id])):
                return segment.rows.vectors.row(found[0]).features
        return np.zeros(0, np.uint32)

    def vectors_of(self, ids: Collection[str]) -> Vectors:
        return self.rows_of(ids).vectors

    def rows_of(self, ids: Collection[str]) -> Rows:
        """The rows of documents that are here, in the order given."""
        found = [segment.find(ids) for segment in self.segments]
        rows = found[0] if len(found) == 1 else Rows.join(found)
        positions = {id: row for row, id in enumerate(rows.ids.take(np.arange(len(rows))))}
        return rows.take(np.array([positions[id] for id in ids]))

    def typical(self, centre: Floats, conditions: Conditions) -> tuple[str, ...]:
        """The ids of the documents nearest to a dense unit vector, among those that meet the conditions."""
        query = from_floats(centre[None], self.model.encoder.dimensions)
        if hits := self.search(query, _TYPICAL, conditions, ()):
            return tuple(hit.id for hit in hits)
        block = next(self.blocks(conditions), None)
        return tuple(block.ids.take(np.arange(min(_TYPICAL, len(block))))) if block else ()

    @cached_property
    def clusters(self) -> list[Cluster]:
        clusters = [
            Cluster(about.id, about.label, about.keywords, self.count((in_cluster(about.id),)))
            for about in self.model.clusters.descriptions
        ]
        return sorted(clusters, key=lambda cluster: (-cluster.size, cluster.id))


def _batches(records: list[Record]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    characters = 0
    for record in records:
        batch.append(record)
        characters += len(record.text)
        if characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
