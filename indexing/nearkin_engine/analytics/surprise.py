"""The statistics of a subject that is more frequent than its history predicts. Incidents and `growing` share them.

A subject's count is set against the count of all documents in the same time, which allows for nights, weekends and
busy days. It is also set against the same hours of earlier days and weeks, for subjects that keep a timetable.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]
Times = Doubles
"""Epoch seconds, or NaN where unknown."""

HOUR, DAY, WEEK = 3600.0, 86_400.0, 604_800.0
_JITTER = HOUR
"""A timetable holds to within this, which also covers a change of the clocks."""


def expected_count(size: ArrayLike, inside: ArrayLike, usual: ArrayLike, outside: ArrayLike) -> Doubles:
    """A subject has `size` of the `inside` documents of a period, and `usual` of the `outside` ones. This is how many
    it would have had if it had kept pace with the period's other documents.
    """
    return np.asarray(np.multiply(usual, np.subtract(inside, size)) / np.maximum(1, np.subtract(outside, usual)))


def surprise(size: ArrayLike, inside: ArrayLike, usual: ArrayLike, outside: ArrayLike) -> Doubles:
    """The log-likelihood ratio of the same 2 × 2 table (half of the G statistic), or 0 where the share did not rise.

    Chance gives a surprise of s or more with a probability of about exp(-s) at most.
    """
    size, inside, usual, outside = (np.asarray(each, np.float64) for each in (size, inside, usual, outside))
    ratio = _log_likelihood(size, inside) + _log_likelihood(usual, outside)
    return np.where(size * outside > usual * inside, ratio - _log_likelihood(size + usual, inside + outside), 0.0)


def timetabled_count(subject: Times, everything: Times, start: float, end: float, others: float) -> float:
    """How many documents a subject usually has in these hours of the day, or of the week, whichever is more.

    `subject` and `everything` are the ascending times of its earlier documents and of all. The period's `others` say
    how busy it is. The busiest of the earlier periods is left out, so that one past incident sets no timetable.
    """
    counts = [0.0]
    for cycle in (DAY, WEEK):
        if len(everything) and end - start <= cycle:
            shifts = cycle * np.arange(1, min(100, (end - everything[0]) // cycle) + 1)
            margin = min(_JITTER, (cycle - (end - start)) / 2)
            own = _between(subject, start - margin - shifts, end + margin - shifts)
            rest = _between(everything, start - margin - shifts, end + margin - shifts) - own
            if len(kept := np.argsort(own, kind="stable")[: max(1, len(own) - 1)]):
                counts.append(own[kept].mean() * max(1.0, others / (rest[kept].mean() + 10)))
    return float(max(counts))


def poisson_surprise(size: int, expected: float) -> float:
    """The same for a count whose expectation is known."""
    if size <= expected:
        return 0.0
    return size * math.log(size / expected) - size + expected if expected else math.inf


def _between(times: Times, starts: Times, ends: Times) -> NDArray[np.intp]:
    return times.searchsorted(ends, "right") - times.searchsorted(starts)


def _log_likelihood(count: Doubles, total: Doubles) -> Doubles:
    return _x_log_x(count) + _x_log_x(total - count) - _x_log_x(total)


def _x_log_x(values: Doubles) -> Doubles:
    return np.asarray(values * np.log(np.maximum(values, 1)))
