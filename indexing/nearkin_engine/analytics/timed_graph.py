"""The neighbour graph of documents that may have dates."""

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.analytics.surprise import DAY, Doubles, Times
from nearkin_engine.search.graph import NO_NEIGHBOUR, Graph, NeighbourSearch
from nearkin_engine.search.subset import Subset

_NEIGHBOURS = 12
_EFFORT = 0.5
HALVING_GAP = 14 * DAY
"""Two documents this far apart count as half as alike."""
_REACH = 2 * HALVING_GAP


def closeness(times: Times, neighbours: NDArray[np.int32]) -> Doubles:
    """For each entry of a graph, a factor that falls from 1 with the time between its ends; 1 if that is unknown."""
    return np.asarray(1 / (1 + (np.nan_to_num(times[neighbours] - times[:, None]) / HALVING_GAP) ** 2))


def timed_graph(subset: Subset, times: Times) -> Graph:
    """A dated document looks among those near it in time, so that a subject's other years do not crowd them out."""
    dated = np.flatnonzero(~np.isnan(times))
    dated = dated[np.argsort(times[dated], kind="stable")]
    ordered = times[dated]
    if not len(dated) or ordered[-1] - ordered[0] <= 2 * _REACH:
        return NeighbourSearch(subset, _EFFORT).graph(_NEIGHBOURS)
    graph = Graph(np.empty((len(subset), _NEIGHBOURS), np.int32), np.empty((len(subset), _NEIGHBOURS), np.float32))
    if len(undated := np.flatnonzero(np.isnan(times))):
        search = NeighbourSearch(subset, _EFFORT, len(undated))
        graph.neighbours[undated], graph.scores[undated] = search.graph(_NEIGHBOURS, undated)
    start = 0
    while start < len(dated):
        end = max(int(ordered.searchsorted(ordered[start] + _REACH)), start + 1)
        # An edge serves both of its ends, so it is enough to look back.
        window = np.sort(dated[ordered.searchsorted(ordered[start] - _REACH) : end])
        own = np.sort(dated[start:end])
        search = NeighbourSearch(subset.narrowed(window), _EFFORT, len(own))
        found, graph.scores[own] = search.graph(_NEIGHBOURS, window.searchsorted(own))
        graph.neighbours[own] = np.where(found == NO_NEIGHBOUR, NO_NEIGHBOUR, window[found])
        start = end
    return graph
