"""Finds the collection's clusters that grew in a period, by the statistics that find incidents."""

import math
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from nearkin_engine.analytics.surprise import Times, poisson_surprise, surprise, timetabled_count
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.segments.rows import NO_CLUSTER

_ALARM = 4.0
"""The surprise that a cluster must reach, beside the logarithm of the number of clusters."""


@dataclass(frozen=True)
class Documents:
    """Each document's cluster and time."""

    clusters: Ints
    times: Times

    @property
    def span(self) -> tuple[float, float]:
        """The first and the last time, which are NaN unless every document has one."""
        return (float(self.times.min()), float(self.times.max())) if len(self.times) else (math.nan, math.nan)


@dataclass(frozen=True)
class Growth:
    """A cluster's documents in a period, and how many its usual share would have given it."""

    id: int
    size: int
    expected: float


def grown(period: Documents, usual: Documents, bursting: Container[int] = ()) -> list[Growth]:
    """The clusters whose share rose by more than chance or a timetable explains, largest excess first.

    One that is `bursting`, which is to say that it holds an incident, only has to exceed its usual share.
    """
    inside, outside = len(period.clusters), len(usual.clusters)
    sizes, usual_sizes = Counter(period.clusters.tolist()), Counter(usual.clusters.tolist())
    alarm = _ALARM + math.log(max(1, len(sizes.keys() | usual_sizes.keys())))
    growths = []
    for id, size in sizes.items() if outside else ():
        expected = inside * usual_sizes[id] / outside
        if id == NO_CLUSTER or size <= expected + 1:
            continue
        is_surprising = surprise(size, inside, usual_sizes[id], outside) >= alarm
        if id in bursting or (is_surprising and poisson_surprise(size, _timetabled(period, usual, id, size)) >= _ALARM):
            growths.append(Growth(id, size, expected))
    return sorted(growths, key=lambda each: (each.expected - each.size, each.id))


def _timetabled(period: Documents, usual: Documents, cluster: int, size: int) -> float:
    start, end = period.span
    is_earlier = usual.times < start
    subject, everything = (
        np.sort(usual.times[each]) for each in (is_earlier & (usual.clusters == cluster), is_earlier)
    )
    return timetabled_count(subject, everything, start, end, len(period.clusters) - size)
