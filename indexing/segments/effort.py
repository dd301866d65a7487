"""How hard a segment searches for a query. One unit of effort reads a few thousand postings."""

from math import log

from indexing.manifest import Efforts
from indexing.model.vectors import Vectors

SHARES = (1.0, 0.25, 0.03, 0.004)
"""The shares of the documents that a filter allows, at which the effort is calibrated."""
SHORT_QUERY = 24
"""Queries with up to this many features have efforts of their own."""


def effort_for(efforts: Efforts, query: Vectors, share: float) -> float:
    ladder = efforts.short if len(query.features) <= SHORT_QUERY else efforts.long
    for step in range(len(SHARES) - 1):
        high, low = SHARES[step : step + 2]
        if share >= low:
            return float(ladder[step] * (ladder[step + 1] / ladder[step]) ** (log(high / share) / log(high / low)))
    return ladder[-1]
