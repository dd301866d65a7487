"""A `topics` request from its body to its response."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from nearkin.documents.document import normalize_key
from nearkin.documents.fields import DATE_FIELD
from nearkin.operations.clusters import previews
from nearkin.schemas.topics import TopicsRequest
from nearkin.search.live import LiveCollection
from nearkin.store import collections
from nearkin.store.corpus import StoredCorpus

if TYPE_CHECKING:
    from nearkin_engine.search.snapshot import Snapshot

_BEFORE = {"gte": "lt", "gt": "lte"}


def answer(live: LiveCollection, request: TopicsRequest) -> dict[str, Any]:
    # scikit-learn takes a second to import, which a server that is never asked for topics need not spend.
    from nearkin_engine.analytics import topics

    snapshot, conditions = live.searcher.snapshot, live.conditions(request.filter)
    corpus = StoredCorpus(live.database, collections.by_id(live.database, live.collection_id), live.zone)
    found = topics.find_topics(snapshot, corpus, conditions, request.clusters, request.seed)
    period = topics.cluster_sizes(snapshot, conditions)
    usual = _usual_sizes(live, snapshot, request.filter or {}, period)
    return {
        "topics": [
            {
                "rank": topic.id,
                "label": topic.label,
                "keywords": topic.keywords,
                "size": topic.size,
                "documents": previews(live, topic.typical),
            }
            for topic in found.topics
        ],
        "documents": found.documents,
        "unplaced": found.unplaced,
        "growing": [
            {"id": each.id, "label": live.label(each.id), "size": each.size, "expected": round(each.expected, 1)}
            for each in topics.grown(period, usual)
        ],
        "compared_with": usual.total(),
        "build": live.build_id,
        "stale": snapshot.stale,
    }


def _usual_sizes(live: LiveCollection, snapshot: Snapshot, given: dict[str, Any], period: Counter[int]) -> Counter[int]:
    """The clusters' sizes before the period, under the rest of the filter. With no start, those outside the period."""
    from nearkin_engine.analytics.topics import cluster_sizes

    rest = {key: test for key, test in given.items() if normalize_key(key) != DATE_FIELD}
    tests = [test for key, test in given.items() if key not in rest and isinstance(test, dict)]
    if before := {_BEFORE[name]: bound for test in tests for name, bound in test.items() if name in _BEFORE}:
        return cluster_sizes(snapshot, live.conditions(rest | {DATE_FIELD: before}))
    return cluster_sizes(snapshot, live.conditions(rest if len(rest) < len(given) else None)) - period
