"""Every document's nearest neighbours, for a site's "read also"."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from nearkin import limits
from nearkin.errors import UsageError
from nearkin.operations.export import complete_snapshot
from nearkin.search.live import LiveCollection
from nearkin_engine.search.across_languages import neighbours_of_each
from nearkin_engine.search.graph import NeighbourSearch
from nearkin_engine.search.subset import Subset

_EFFORT = 2.0


def neighbours(live: LiveCollection, k: int = 10, filter: Mapping[str, Any] | None = None) -> Iterator[dict[str, Any]]:
    """`{"id", "hits": [{"id", "score"}]}` for each document that the filter allows, with hits among the same ones.

    The documents come in the index's order, in which neighbours share the processor's cache.
    """
    if not 1 <= k <= limits.MAX_K:
        raise UsageError(f"k: give a number from 1 to {limits.MAX_K:,}.")
    snapshot, conditions = complete_snapshot(live), live.conditions(filter)
    if snapshot.model.encoder.sentences:
        return (
            {"id": id_, "hits": [{"id": hit.id, "score": hit.score} for hit in hits]}
            for id_, hits in neighbours_of_each(snapshot, k, conditions)
        )
    subset = Subset.of(snapshot, conditions)
    ids = subset.ids()
    rows = chain.from_iterable(
        zip(batch.neighbours.tolist(), batch.scores.astype(np.float64).round(6).tolist(), strict=True)
        for batch in NeighbourSearch(subset, _EFFORT).batches(k)
    )
    return (
        {"id": id_, "hits": [{"id": ids[at], "score": score} for at, score in zip(*row, strict=True) if at >= 0]}
        for id_, row in zip(ids, rows, strict=True)
    )
