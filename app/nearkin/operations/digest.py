"""What happened in a period: its top stories, its incidents, what grew, and the repeated questions with no answer."""

import math
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from nearkin.documents import periods
from nearkin.operations import headlines, incidents, stories, topics
from nearkin.schemas.events import StoryScope
from nearkin.search.live import LiveCollection
from nearkin_engine.analytics.surprise import DAY
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.records import ANSWER_FIELD, DATE_FIELD
from nearkin_engine.search.graph import NeighbourSearch
from nearkin_engine.search.subset import Subset

_TOP, _EXAMPLES = 10, 3
_MOST_DAYS = 92
"""Incidents are sought in this many of the period's last days."""
_MOST_CHECKED = 500
_SAME_QUESTION = 0.7
"""An answered document that scores this with a story's most typical one answers the story."""


def gather(
    live: LiveCollection, since: str = "7d", until: str | None = None, filter: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """`stories` and `unanswered` are stories with `examples`, which are ids and titles. `previous` counts the
    documents of the equally long time before, and `answered` all documents that have an answer.
    """
    since, until = periods.absolute(since, "`since`"), periods.absolute(until or periods.iso(time.time()), "`until`")
    allowed = periods.with_period(filter, since, until, live.zone)
    start, end = periods.bounds(since, "since", live.zone)[0], periods.bounds(until, "until", live.zone)[1]
    before = {**(filter or {}), DATE_FIELD: {"gte": periods.iso(start - math.ceil(end - start)), "lt": since}}
    found = stories.find(live, StoryScope(filter=allowed))
    ranked = found.ranked("size")
    answered = Subset.of(live.searcher.snapshot, live.conditions({ANSWER_FIELD: {"exists": True}}))
    return {
        "since": since,
        "until": until,
        "documents": len(found.subset),
        "previous": live.searcher.snapshot.count(live.conditions(before)),
        "total_stories": len(ranked),
        "stories": _with_examples(live, found, ranked[:_TOP]),
        **_incidents(live, start, end, filter),
        **topics.growing(live, allowed),
        "answered": len(answered),
        "unanswered": _with_examples(live, found, _unanswered(found, ranked, answered)[:_TOP]),
        "stale": live.searcher.stale,
    }


def _with_examples(live: LiveCollection, found: stories.Found, chosen: Ints) -> list[dict[str, Any]]:
    """The examples are the story's latest documents."""
    described = stories.described(live, found, chosen, 0)
    for story, number in zip(described, chosen.tolist(), strict=True):
        ids = found.members[number][-_EXAMPLES:][::-1]
        titles = headlines.of(live, ids)
        story["examples"] = [{"id": id_, "title": titles[id_]} for id_ in ids if id_ in titles]
    return described


def _unanswered(found: stories.Found, ranked: Ints, answered: Subset) -> Ints:
    """The stories that have no answered document, and no answered twin anywhere in the collection."""
    if not len(answered) or not len(ranked):
        return ranked
    has_answer = np.isin(found.subset.changes, answered.changes)[found.stories.members]
    ranked = ranked[~np.logical_or.reduceat(has_answer, found.stories.offsets[:-1])[ranked]][:_MOST_CHECKED]
    if not len(ranked):
        return ranked
    typical = found.subset.take(found.stories.typical[ranked]).vectors
    return ranked[NeighbourSearch(answered, queries=len(ranked)).nearest(typical, 1).scores[:, 0] < _SAME_QUESTION]


def _incidents(live: LiveCollection, start: float, end: float, filter: Mapping[str, Any] | None) -> dict[str, Any]:
    """The days overlap by half, so that a burst at the turn of one lies whole in another. Each is listed once."""
    conditions, end = live.conditions(filter), min(end, time.time())
    ends = np.arange(end, max(start, end - _MOST_DAYS * DAY), -DAY / 2).tolist() or [end]
    days = [incidents.examine(live, at, conditions) for at in ends]
    bursts = (burst for day in days for burst in day.bursts if burst.last >= start)
    distinct: list[incidents.Burst] = []
    seen: set[str] = set()
    for burst in sorted(bursts, key=lambda burst: -len(burst.ids)):
        if 2 * len(seen.intersection(burst.ids)) < len(burst.ids):
            distinct.append(burst)
            seen.update(burst.ids)
    note = days[0].note
    if end - start > _MOST_DAYS * DAY:
        note = note or f"Incidents were sought in the period's last {_MOST_DAYS} days."
    return {"incidents": incidents.described(live, distinct[:_TOP]), "total_incidents": len(distinct), "note": note}
