"""Finds the subjects that were far more frequent in one day than their history predicts.

This is a scan statistic (Kulldorff, 1997) whose regions are a neighbourhood in the vector space and a stretch of time.
Each of the day's documents is first tested with its nearest neighbours. The most promising are then refined: the
neighbourhood is centred on the mean of its members, and its radius and its stretch are chosen to surprise most.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nearkin_engine.analytics.means import mean_of
from nearkin_engine.analytics.surprise import (
    DAY,
    HOUR,
    Doubles,
    Times,
    expected_count,
    poisson_surprise,
    surprise,
    timetabled_count,
)
from nearkin_engine.clusters.sampling import random_keys
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.numeric.kernels import kernel
from nearkin_engine.search.graph import NeighbourSearch
from nearkin_engine.search.subset import Subset
from nearkin_engine.segments.postings import add_all
from nearkin_engine.segments.scoring import SPARSE_SCORE, dense_scores
from nearkin_engine.vectors.vectors import SCORE_UNIT

_LEAST_SIZE = 5
_LEAST_RATIO = 4.0
"""An incident has this many times its expected size."""
_ALARM = 11.0
"""The surprise that raises an alarm, beside the logarithm of the number of places in which one was sought."""
_TIMETABLE_RATIO, _TIMETABLE_SURPRISE = 3.0, 8.0
"""What it must also reach against the same hours of earlier days and weeks."""
_PROMISING = 6.0
MOST_EARLIER, _MOST_SEEDS, _MOST_REFINED = 20_000, 2000, 40
_NEIGHBOURS = 40
_REACHES = HOUR * np.array([0.25, 0.75, 2, 6, 24])
_REFINEMENTS = 3
_MOST_ENDS, _MOST_AVERAGED = 40, 100
_CHANCE_COST = 2.5
"""Widening a region pays while it takes in this many times the documents that chance would bring."""

_Gain = Callable[[Any, Any, Any], Doubles]
"""What a region is chosen for, from its members, all documents within its radius, and all within its stretch."""


@dataclass(frozen=True)
class Incident:
    """`members` are positions in the subset, the most typical first."""

    members: Ints
    expected: float
    surprise: float


@dataclass(frozen=True)
class _Region:
    """The documents within the radius: `members` in the stretch from `start` to `end`, and `others` outside it."""

    members: Ints
    others: Ints
    start: float
    end: float
    value: float


def find_incidents(subset: Subset, times: Times, at: float) -> list[Incident]:
    """The most surprising first. No time is after `at`; minus infinity stands for an unknown, earlier one."""
    is_recent = times > at - DAY
    if is_recent.sum() < _LEAST_SIZE or is_recent.all():
        return []
    # In a random order, neither a sample nor a tie between equal texts favours one time.
    shuffled = np.argsort(random_keys(subset.changes, 0))
    positions = shuffled[is_recent[shuffled] | (np.cumsum(~is_recent[shuffled]) <= MOST_EARLIER)]
    sample = Subset.of_vectors(subset.take(positions).vectors, subset.parts[0][0].known_features)
    sampled_share = min(1.0, MOST_EARLIER / int((~is_recent).sum()))
    found = _Scan(sample, times[positions], at, sampled_share).incidents()
    return [replace(incident, members=positions[incident.members]) for incident in found]


class _Scan:
    """`sampled_share` is the share of the earlier documents that the subset holds. It has all of the day's."""

    def __init__(self, subset: Subset, times: Times, at: float, sampled_share: float) -> None:
        self._subset, self._times, self._sampled_share = subset, times, sampled_share
        self._is_recent = times > at - DAY
        self._day = np.sort(times[self._is_recent])
        self._earlier = np.sort(times[~self._is_recent & np.isfinite(times)])
        self._is_free = np.ones(len(times), bool)

    def incidents(self) -> list[Incident]:
        alarm = _ALARM + math.log(len(self._day))
        tried = np.zeros(len(self._times), bool)
        incidents, failures = [], 0
        for seed in self._seeds():
            if tried[seed.members[0]] or 2 * tried[seed.members].sum() > len(seed.members):
                continue
            region = self._refined(seed, self._surprise)
            tried[seed.members] = tried[region.members] = True
            if region.value >= alarm and len(region.members) >= _LEAST_SIZE:
                whole = self._refined(region, partial(self._excess, len(region.members)))
                if len(whole.members) < len(region.members):
                    whole = region
                if self._beats_timetable(region):
                    incidents.append(Incident(whole.members, self._expected(whole), region.value))
                self._is_free[whole.members] = self._is_free[region.members] = False
                tried[whole.members] = tried[whole.others] = True
            elif (failures := failures + 1) == _MOST_REFINED:
                break
        return sorted(incidents, key=lambda incident: -incident.surprise)

    def _count(self, start: Any, end: Any) -> Any:
        """How many of the day's documents lie in each stretch."""
        return self._day.searchsorted(end, "right") - self._day.searchsorted(start)

    def _surprise(self, size: Any, within_radius: Any, inside: Any) -> Doubles:
        table = size, inside, within_radius - size, len(self._times) - inside
        return np.where(size >= _LEAST_RATIO * expected_count(*table), surprise(*table), 0.0)

    def _excess(self, core: int, size: Any, within_radius: Any, inside: Any) -> Doubles:
        """Greatest where a region has taken in every document that is more likely part of the incident than not.

        The most surprising region is only the incident's core, of `core` documents.
        """
        others = np.maximum(1, inside - np.minimum(size, core))
        return np.asarray(size - _CHANCE_COST * (within_radius - size) * others / (len(self._times) - inside))

    def _seeds(self) -> list[_Region]:
        """For each recent document, its most surprising number of neighbours and reach in time; the best first."""
        seeds = np.flatnonzero(self._is_recent)[:_MOST_SEEDS]
        neighbours = NeighbourSearch(self._subset, 0.5, len(seeds)).graph(_NEIGHBOURS, seeds).neighbours
        own = self._times[seeds, None]
        gaps = np.where((neighbours >= 0) & self._is_recent[neighbours], np.abs(self._times[neighbours] - own), np.inf)
        is_near = gaps[:, None] <= _REACHES[:, None]
        inside = self._count(own - _REACHES, own + _REACHES)[:, :, None] - 1
        surprises = self._surprise(is_near.cumsum(axis=2), np.arange(1, _NEIGHBOURS + 1), inside).reshape(
            len(seeds), -1
        )
        best, regions = surprises.max(axis=1), []
        for row in np.argsort(-best, kind="stable")[: (best >= _PROMISING).sum()]:
            reach, last = divmod(int(surprises[row].argmax()), _NEIGHBOURS)
            members = np.append(seeds[row], neighbours[row, : last + 1][is_near[row, reach, : last + 1]])
            start, end = own[row, 0] - _REACHES[reach], own[row, 0] + _REACHES[reach]
            regions.append(_Region(members, members[:0], start, end, 0.0))
        return regions

    def _refined(self, region: _Region, gain: _Gain) -> _Region:
        """Improves the centre, the stretch and the radius in turn."""
        for _ in range(_REFINEMENTS):
            scores = self._likeness(region.members)
            ranked = np.flatnonzero((scores > max(0.0, scores[region.members].max() / 4)) & self._is_free)
            ranked = ranked[np.argsort(-scores[ranked], kind="stable")]
            if not self._is_recent[ranked].any():
                return region
            # A radius never parts documents that score alike, such as copies of one text.
            cuts = np.flatnonzero(np.diff(scores[ranked], append=-1) < -1e-3) + 1
            within, _ = self._best_radius(ranked, cuts, region.start, region.end, gain)
            start, end = self._best_stretch(within, gain) or (region.start, region.end)
            within, value = self._best_radius(ranked, cuts, start, end, gain)
            is_member = self._is_within(within, start, end)
            previous, region = region, _Region(within[is_member], within[~is_member], start, end, value)
            if len(region.members) < 2 or set(region.members) == set(previous.members):
                break
        return region

    def _likeness(self, members: Ints) -> Doubles:
        """Each document's mean score with the members other than itself."""
        segment, members = self._subset.parts[0][0], members[:_MOST_AVERAGED]
        count = len(members)
        mean = mean_of(segment.rows.vectors.take(members), np.array([0, count]), np.full(count, 1 / count, np.float32))
        scores = _scores(tuple(mean), tuple(segment.rows.vectors), tuple(segment.postings))
        scores[members] = (scores[members] * count - 1) / (count - 1)
        return scores

    def _is_within(self, rows: Ints, start: float, end: float) -> Any:
        return self._is_recent[rows] & (self._times[rows] >= start) & (self._times[rows] <= end)

    def _best_radius(self, ranked: Ints, cuts: Ints, start: float, end: float, gain: _Gain) -> tuple[Ints, float]:
        gains = gain(self._is_within(ranked, start, end).cumsum()[cuts - 1], cuts, self._count(start, end))
        return ranked[: cuts[gains.argmax()]], float(gains.max())

    def _best_stretch(self, within: Ints, gain: _Gain) -> tuple[float, float] | None:
        times = np.sort(self._times[within[self._is_recent[within]]])
        if not len(times):
            return None

        def best(starts: Times, ends: Times) -> tuple[float, float]:
            starts, ends = np.broadcast_arrays(starts, ends)
            sizes = times.searchsorted(ends, "right") - times.searchsorted(starts)
            at = gain(sizes, len(within), self._count(starts, ends)).argmax()
            return starts[at], ends[at]

        # Every pair on a coarse grid, and then each end exactly.
        grid = np.unique(times[np.linspace(0, len(times) - 1, _MOST_ENDS).round().astype(int)])
        _, end = best(*(grid[each] for each in np.triu_indices(len(grid))))
        start, _ = best(times[times <= end], np.array(end))
        return best(np.array(start), times[times >= start])

    def _timetabled(self, region: _Region) -> float:
        earlier = np.sort(self._times[region.others[~self._is_recent[region.others]]])
        share, others = self._sampled_share, self._count(region.start, region.end) - len(region.members)
        return timetabled_count(earlier, self._earlier, region.start, region.end, others * share) / share

    def _beats_timetable(self, region: _Region) -> bool:
        size, usual = len(region.members), self._timetabled(region)
        return size >= _TIMETABLE_RATIO * usual and poisson_surprise(size, usual) >= _TIMETABLE_SURPRISE

    def _expected(self, region: _Region) -> float:
        usual, outside = (~self._is_recent[region.others]).sum(), len(self._times) - len(self._day)
        by_share = expected_count(len(region.members), self._count(region.start, region.end), usual, outside)
        return max(float(by_share), self._timetabled(region))


@kernel
def _scores(query: Any, vectors: Any, postings: Any) -> Doubles:
    """Of one query with every row."""
    sums = np.zeros(len(vectors[0]), np.int32)
    add_all(query[4], query[5], postings, sums)
    return (dense_scores(query[:3], vectors[:3], np.arange(len(sums))) + sums * SPARSE_SCORE) / SCORE_UNIT
