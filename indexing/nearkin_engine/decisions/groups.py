"""The groups of duplicates in a whole collection, from each document's nearest neighbours."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from nearkin_engine.decisions.detail import adequacy, detail_of
from nearkin_engine.decisions.scoring import Duplication
from nearkin_engine.decisions.times import DAY, seconds_of
from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.numeric.arrays import Array, Ints
from nearkin_engine.numeric.parallel import map_ahead
from nearkin_engine.records import DATE_FIELD
from nearkin_engine.search.graph import NO_NEIGHBOUR, NeighbourSearch
from nearkin_engine.search.subset import Subset

_NEIGHBOURS = 20
_BATCH = 256
_COPY = 0.9
"""Pairs from this score are copies, and a copy of a copy is one too."""


@dataclass(frozen=True, slots=True)
class Group:
    """`ids` run from the earliest document. `probability` is the mean over the pairs that were found within it."""

    ids: list[str]
    probability: float


def groups_of(subset: Subset, encoder: Encoder, scoring: Duplication, least: float) -> list[Group]:
    """The likeliest group first. Documents are joined by pairs with a probability of at least `least`."""
    if len(subset) < 2:
        return []
    moments = seconds_of(subset.numbers(DATE_FIELD))
    detail = np.concatenate([detail_of(segment.rows.vectors, encoder)[rows] for segment, rows in subset.parts])
    find = partial(_pairs, subset, NeighbourSearch(subset), scoring, least, moments, detail)
    firsts, seconds, scores, probabilities = map(
        np.concatenate, zip(*map_ahead(find, range(0, len(subset), _BATCH)), strict=True)
    )
    copies = scores >= _COPY
    graph = coo_array((scores[copies], (firsts[copies], seconds[copies])), (len(subset), len(subset)))
    _, sets = connected_components(graph, directed=False)
    labels = _around_centres(sets[firsts], sets[seconds], probabilities, len(subset))[sets]

    inside = labels[firsts] == labels[seconds]
    pairs = np.bincount(labels[firsts[inside]], minlength=len(subset))
    means = np.bincount(labels[firsts[inside]], probabilities[inside], len(subset)) / np.maximum(1, pairs)
    members = np.flatnonzero(pairs[labels])
    members = members[np.lexsort((subset.changes[members], moments[members]))]
    ids: dict[int, list[str]] = {}
    for label, id in zip(labels[members].tolist(), subset.ids(members), strict=True):
        ids.setdefault(label, []).append(id)
    groups = [Group(own, round(float(means[label]), 4)) for label, own in ids.items()]
    return sorted(groups, key=lambda group: (-group.probability, -len(group.ids), group.ids[0]))


def _pairs(
    subset: Subset,
    search: NeighbourSearch,
    scoring: Duplication,
    least: float,
    moments: Array,
    detail: Array,
    start: int,
) -> tuple[Array, ...]:
    """For a batch of documents, both ends, the score and the probability of each pair that is likely enough."""
    own = np.arange(start, min(len(subset), start + _BATCH))
    vectors = subset.take(own).vectors
    neighbours, products = search.nearest(scoring.searched(vectors), _NEIGHBOURS, own)
    days = np.abs(moments[neighbours] - moments[own, None]) / DAY
    scores = scoring.scores(products, vectors, days, adequacy(detail[own], detail[neighbours]))
    order = np.argsort(-scores, axis=1)
    neighbours, scores = np.take_along_axis(neighbours, order, 1), np.take_along_axis(scores, order, 1)
    probabilities = scoring.probabilities(scores)
    kept = (probabilities >= least) & (neighbours != NO_NEIGHBOUR)
    return own[kept.nonzero()[0]], neighbours[kept], scores[kept], probabilities[kept]


def _around_centres(firsts: Ints, seconds: Ints, weights: Array, count: int) -> Ints:
    """Each node's centre. The best-connected free node becomes a centre and takes its free neighbours, so a chain of
    likenesses does not join documents that have nothing in common.
    """
    graph = coo_array((weights, (firsts, seconds)), (count, count)).tocsr()
    graph = (graph + graph.T).tocsr()
    strengths = graph.sum(axis=1)
    centres, free = np.arange(count), np.ones(count, bool)
    for node in np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)].tolist():
        if free[node]:
            neighbours = graph.indices[graph.indptr[node] : graph.indptr[node + 1]]
            taken = neighbours[free[neighbours]]
            centres[taken], free[taken], free[node] = node, False, False
    return centres
