"""A collection's documents for other programs, with what the index knows of each."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from typing import Any

import numpy as np

from nearkin.errors import ConflictError, UsageError
from nearkin.operations import listing, stories
from nearkin.schemas.events import StoryScope
from nearkin.search.live import LiveCollection
from nearkin_engine.numeric.arrays import unit_rows
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.search.subset import Subset
from nearkin_engine.segments.rows import NO_CLUSTER

EXTRAS = ("cluster", "story", "vector")
_BATCH = 100


def rows(
    live: LiveCollection, filter: Mapping[str, Any] | None = None, extras: Sequence[str] = ()
) -> Iterator[dict[str, Any]]:
    """The documents that the filter allows, in the order of their ids, each with the extras as further keys.

    `cluster` and `story` are ids or None, the stories being those among the same documents. `vector` is the dense
    channels, at length 1.
    """
    if unknown := [extra for extra in extras if extra not in EXTRAS]:
        raise UsageError(f"There is no extra {unknown[0][:100]!r} to export. The extras are: {', '.join(EXTRAS)}.")
    snapshot = complete_snapshot(live)
    if not snapshot.built and {"cluster", "vector"} & set(extras):
        raise ConflictError("Clusters and vectors come from a build. Run `nearkin index` first.", "no_build")
    subset = Subset.of(snapshot, live.conditions(filter))
    story_of = {}
    if "story" in extras:
        found = stories.find(live, StoryScope(filter=dict(filter or {})))
        story_of = {id_: story for story, ids in zip(found.ids, found.members, strict=True) for id_ in ids}
    return _rows(live, subset, extras, story_of)


def complete_snapshot(live: LiveCollection) -> Snapshot:
    """For output that must leave no document out."""
    snapshot = live.searcher.snapshot
    if snapshot.stale:
        raise ConflictError(
            "Some documents wait for a build, and would be left out. Run `nearkin index` first.", "stale"
        )
    return snapshot


def _rows(
    live: LiveCollection, subset: Subset, extras: Sequence[str], story_of: dict[str, str]
) -> Iterator[dict[str, Any]]:
    positions = {id_: position for position, id_ in enumerate(subset.ids())}
    for batch in batched(listing.stored(live, sorted(positions)), _BATCH, strict=False):
        at = np.array([positions[document.id] for document in batch])
        columns: dict[str, list[Any]] = {}
        if "cluster" in extras:
            columns["cluster"] = [None if each == NO_CLUSTER else each for each in subset.clusters[at].tolist()]
        if "story" in extras:
            columns["story"] = [story_of.get(document.id) for document in batch]
        if "vector" in extras:
            columns["vector"] = unit_rows(subset.take(at).vectors.floats()).astype(np.float64).round(5).tolist()
        for row, document in enumerate(batch):
            yield document.as_json() | {name: values[row] for name, values in columns.items()}
