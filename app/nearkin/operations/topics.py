"""A `topics` request from its body to its response."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from nearkin.documents.document import normalize_key
from nearkin.documents.fields import DATE_FIELD
from nearkin.errors import NotFoundError
from nearkin.operations import incidents, listing
from nearkin.operations.clusters import previews
from nearkin.operations.memo import memoized
from nearkin.operations.times import times_of
from nearkin.schemas.topics import TopicMembersRequest, TopicScope, TopicsRequest
from nearkin.search.live import LiveCollection
from nearkin.store import collections
from nearkin.store.corpus import StoredCorpus
from nearkin_engine.analytics.growth import Documents, grown
from nearkin_engine.analytics.surprise import DAY
from nearkin_engine.search.subset import Subset

if TYPE_CHECKING:
    from nearkin_engine.analytics.topics import Topics

_BEFORE = {"gte": "lt", "gt": "lte"}
_LONGEST_SCANNED = 2 * DAY
_MOST_FETCHED = 50_000


def answer(live: LiveCollection, request: TopicsRequest) -> dict[str, Any]:
    found = _find(live, request)
    return {
        "topics": [
            {
                "rank": topic.id,
                "label": topic.label,
                "keywords": topic.keywords,
                "size": topic.size,
                "documents": previews(live, topic.typical),
                "ids": ids[: request.max_ids],
            }
            for topic, ids in zip(found.topics, found.members, strict=True)
        ],
        "documents": found.documents,
        "unplaced": found.unplaced,
        **growing(live, request.filter or {}),
        "build": live.build_id,
        "stale": live.searcher.stale,
    }


def members(live: LiveCollection, rank: int, request: TopicMembersRequest) -> dict[str, Any]:
    """In the order of their ids."""
    groups = _find(live, request).members
    if not 1 <= rank <= len(groups):
        raise NotFoundError(f"There is no topic {rank} for this request, which has {len(groups)}.", "topic_not_found")
    return listing.members(live, groups[rank - 1], request, ascending=True)


def growing(live: LiveCollection, given: dict[str, Any]) -> dict[str, Any]:
    """`growing` and `compared_with`, for the documents that a filter allows.

    They are compared with those before the period, under the rest of the filter; with no start, with those outside it.
    """
    snapshot = live.searcher.snapshot
    rest = {key: test for key, test in given.items() if normalize_key(key) != DATE_FIELD}
    tests = [test for key, test in given.items() if key not in rest and isinstance(test, dict)]
    before = {_BEFORE[name]: bound for test in tests for name, bound in test.items() if name in _BEFORE}
    has_period = len(rest) < len(given)
    inside = Subset.of(snapshot, live.conditions(given))
    outside = rest | {DATE_FIELD: before} if before else rest if has_period else None
    others = Subset.of(snapshot, live.conditions(outside), _MOST_FETCHED)
    others = others.narrowed(np.flatnonzero(~np.isin(others.changes, inside.changes)))
    period, usual = (
        Documents(each.clusters, times_of(each.numbers(DATE_FIELD), live.zone)) for each in (inside, others)
    )
    bursting = _bursting(live, period, rest) if has_period else set()
    return {
        "growing": [
            {"id": each.id, "label": live.label(each.id), "size": each.size, "expected": round(each.expected, 1)}
            for each in grown(period, usual, bursting)
        ],
        "compared_with": len(others),
    }


def _bursting(live: LiveCollection, period: Documents, rest: dict[str, Any]) -> set[int]:
    """The clusters that hold most of an incident in a short period. A burst can be lost in a large cluster's count."""
    start, end = period.span
    if not end - start <= _LONGEST_SCANNED:
        return set()
    ends = [end - DAY * days for days in range(max(1, math.ceil((end - start) / DAY)))]
    bursts = (burst for at in ends for burst in incidents.examine(live, at, live.conditions(rest)).bursts)
    counts = (np.unique_counts(burst.clusters) for burst in bursts if burst.last >= start)
    return {int(each.values[each.counts.argmax()]) for each in counts}


def _find(live: LiveCollection, scope: TopicScope) -> Topics:
    # scikit-learn takes a second to import, which a server that is never asked for topics need not spend.
    from nearkin_engine.analytics.topics import find_topics

    snapshot, key = live.searcher.snapshot, (live.conditions(scope.filter), scope.clusters, scope.seed)
    corpus = StoredCorpus(live.database, collections.by_id(live.database, live.collection_id), live.zone)
    return memoized(live, "topics", snapshot.change, key, lambda: find_topics(snapshot, corpus, *key))
