"""A collection's incidents: the subjects that are far more frequent in a day than their history predicts."""

import math
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nearkin.documents import fields, periods
from nearkin.errors import NotFoundError
from nearkin.operations import group_ids, headlines, listing
from nearkin.operations.clusters import previews
from nearkin.operations.memo import memoized
from nearkin.operations.times import times_of
from nearkin.schemas.events import IncidentMembersRequest, IncidentsRequest
from nearkin.schemas.listing import MAX_IDS
from nearkin.search.live import LiveCollection
from nearkin.store.corpus import RECEIVED_FIELD
from nearkin_engine.analytics.incidents import MOST_EARLIER, find_incidents
from nearkin_engine.analytics.surprise import DAY, WEEK, Times
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.records import DATE_FIELD, Condition
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.search.subset import Subset
from nearkin_engine.segments.segment import Conditions

_HISTORY = 8 * WEEK
_AMPLE = 1000
"""With fewer earlier documents than this, the history reaches further back."""
_FEWEST = 30
_FRESH_SECONDS = 20
"""How long a result for "now" stands while nothing is written."""
_TYPICAL = 5


@dataclass(frozen=True)
class Burst:
    """An incident. `ids` run from the oldest document, and `typical` from the most typical."""

    ids: list[str]
    typical: tuple[str, ...]
    clusters: Ints
    expected: float
    since: float
    last: float


@dataclass(frozen=True)
class Day:
    """What was found in the 24 hours up to `at`. A `note` says what the history lacks."""

    at: float
    documents: int
    compared_with: int
    note: str | None
    bursts: list[Burst] = field(default_factory=list)


def examine(live: LiveCollection, at: float | None = None, conditions: Conditions = ()) -> Day:
    """`at` is in epoch seconds, and by default now."""
    snapshot, now = live.searcher.snapshot, time.time()
    key = conditions, at, now // _FRESH_SECONDS if at is None else None
    return memoized(
        live, "incidents", snapshot.change, key, lambda: _examine(live, snapshot, now if at is None else at, conditions)
    )


def answer(live: LiveCollection, request: IncidentsRequest) -> dict[str, Any]:
    day = _requested(live, request)
    return {
        "incidents": described(live, day.bursts),
        "at": periods.iso(day.at),
        "documents": day.documents,
        "compared_with": day.compared_with,
        "enough_history": day.note is None,
        "note": day.note,
        "build": live.build_id,
        "stale": live.searcher.stale,
    }


def members(live: LiveCollection, incident_id: str, request: IncidentMembersRequest) -> dict[str, Any]:
    """Oldest first."""
    groups = [burst.ids for burst in _requested(live, request).bursts]
    if ids := dict(zip(group_ids.assign(live, "i", groups), groups, strict=True)).get(incident_id):
        return listing.members(live, ids, request)
    raise NotFoundError(
        f"There is no incident {incident_id[:100]!r} at this time. Pass the `at` that gave it.", "incident_not_found"
    )


def described(live: LiveCollection, bursts: list[Burst]) -> list[dict[str, Any]]:
    """One day's incidents as a response has them."""
    labels = headlines.of(live, [burst.typical[0] for burst in bursts])
    return [
        {
            "id": id_,
            "label": labels.get(burst.typical[0], ""),
            "size": len(burst.ids),
            "expected": round(burst.expected, 2),
            "since": periods.iso(burst.since),
            "last": periods.iso(burst.last),
            "ids": burst.ids[:MAX_IDS],
            "documents": previews(live, burst.typical),
        }
        for burst, id_ in zip(bursts, group_ids.assign(live, "i", [burst.ids for burst in bursts]), strict=True)
    ]


def _requested(live: LiveCollection, request: IncidentsRequest) -> Day:
    return examine(live, None if request.at is None else periods.bounds(request.at, "`at`", live.zone)[1])


def _examine(live: LiveCollection, snapshot: Snapshot, at: float, conditions: Conditions) -> Day:
    subset, times = _history(live, snapshot, at, conditions)
    earlier = times[times <= at - DAY]
    days = (at - DAY - earlier.min()) / DAY if len(earlier) else 0.0
    counts = len(times) - len(earlier), len(earlier)
    if len(earlier) < _FEWEST or days < 1:
        note = f"There is too little history to find incidents: it takes {_FEWEST} documents from earlier days."
        return Day(at, *counts, note)
    bursts = []
    for incident in find_incidents(subset, times, at):
        rows = incident.members
        by_time = rows[np.lexsort((subset.changes[rows], times[rows]))]
        typical, (since, last) = tuple(subset.ids(rows[:_TYPICAL])), times[by_time[[0, -1]]].tolist()
        bursts.append(Burst(subset.ids(by_time), typical, subset.clusters[rows], incident.expected, since, last))
    if math.isinf(days):
        return Day(at, *counts, "There is too little history with dates, so undated documents stand in for it.", bursts)
    short = "There is too little history to know the weekly pattern, so a weekly routine may show as an incident."
    return Day(at, *counts, short if days < 6 else None, bursts)


def _history(live: LiveCollection, snapshot: Snapshot, at: float, conditions: Conditions) -> tuple[Subset, Times]:
    """The day's documents and those that it is compared with. Imported documents with no date count as earlier ones
    only where there are too few others, and have minus infinity for a time.
    """
    start = at - DAY - _HISTORY
    too_old = Condition(DATE_FIELD, ranges=fields.time_ranges(-math.inf, start - DAY, live.zone), negated=True)
    for reach in ((too_old,), ()):
        subset = Subset.of(snapshot, (*conditions, *reach), MOST_EARLIER)
        dated = times_of(subset.numbers(DATE_FIELD), live.zone)
        times = np.where(np.isnan(dated), subset.numbers(RECEIVED_FIELD), dated)
        earlier = np.sort(times[times <= at - DAY])
        if len(earlier) - earlier.searchsorted(start) >= _AMPLE:
            break
    if len(earlier) < _FEWEST:
        times, start = np.where(np.isnan(times), -np.inf, times), -math.inf
    else:
        start = min(start, earlier[-_AMPLE:][0])
    kept = np.flatnonzero((times >= start) & (times <= at))
    return subset.narrowed(kept), times[kept]
