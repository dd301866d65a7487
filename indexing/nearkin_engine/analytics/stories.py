"""Groups documents by the event that they report: average linkage on the neighbour graph, in rounds.

A graph holds only each document's nearest neighbours, so one round leaves a large story in pieces. The next round
links the pieces' mean vectors, whose scores are the mean scores between all of their members.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nearkin_engine.analytics.linkage import Edges, average_linkage, undirected
from nearkin_engine.analytics.means import group_means
from nearkin_engine.analytics.surprise import Times
from nearkin_engine.analytics.thresholds import Thresholds
from nearkin_engine.analytics.timed_graph import HALVING_GAP, closeness, timed_graph
from nearkin_engine.analytics.translations import joined_across_languages
from nearkin_engine.numeric.arrays import Floats, Ints, Mask, offsets_of
from nearkin_engine.search.subset import Subset

_MOST_ROUNDS = 12
_COPY = 0.95
"""Documents that score this are in one story at once, which keeps thousands of copies from costing many rounds."""


@dataclass(frozen=True)
class Stories:
    """Story i has the positions `members[offsets[i] : offsets[i + 1]]`, oldest first, and two of them at least."""

    members: Ints
    offsets: Ints
    typical: Ints

    def __len__(self) -> int:
        return len(self.typical)

    def __getitem__(self, story: int) -> Ints:
        return self.members[self.offsets[story] : self.offsets[story + 1]]


class _Items(NamedTuple):
    """What one round links: documents in the first, and the means of groups after that."""

    subset: Subset
    sizes: Ints
    times: Times
    thresholds: Floats


def find_stories(subset: Subset, times: Times, thresholds: Thresholds) -> Stories:
    if len(subset) < 2:
        return Stories(np.zeros(0, np.int64), np.zeros(1, np.int64), np.zeros(0, np.int64))
    languages = thresholds.languages_of(subset)
    items = _Items(subset, np.ones(len(subset), np.int64), times, thresholds.by_language[languages])
    edges, copies = _edges(items)
    labels = _link(items, edges, copies)
    if thresholds.background is not None:
        labels = joined_across_languages(labels, subset, times, thresholds.background, HALVING_GAP)
    return _stories(labels, edges, times, subset.changes)


def _link(items: _Items, edges: Edges, copies: Mask) -> Ints:
    """Each document's label. A group that has no edge of weight 1 can join no other, and leaves the rounds."""
    labels = np.arange(len(items.sizes))
    current, unused = labels.copy(), len(labels)
    for _ in range(_MOST_ROUNDS):
        groups = average_linkage(edges, items.sizes, copies)
        count = int(groups.max()) + 1
        taking_part = current >= 0
        labels[taking_part], unused = unused + groups[current[taking_part]], unused + count
        sources = edges.sources
        is_open = np.zeros(count, bool)
        is_open[groups[sources[edges.weights >= 1]]] = True
        if count == len(groups) or is_open.sum() < 2:
            break
        # The largest come first, which makes them the neighbours where scores tie.
        sizes = np.bincount(groups, items.sizes)
        order = np.flatnonzero(is_open)[np.argsort(-sizes[is_open], kind="stable")]
        renumbered = np.full(count, -1)
        renumbered[order] = np.arange(len(order))
        groups = renumbered[groups]
        current[taking_part] = groups[current[taking_part]]
        items = _merged(items, groups)
        edges, copies = _edges(items)
    return labels


def _merged(items: _Items, groups: Ints) -> _Items:
    kept = groups >= 0

    def mean(values: Times | Floats) -> Times:
        weights = np.where(np.isnan(values), 0, items.sizes)[kept]
        with np.errstate(invalid="ignore"):
            return np.bincount(groups[kept], np.nan_to_num(values[kept]) * weights) / np.bincount(groups[kept], weights)

    means = Subset.of_vectors(group_means(items.subset, groups, items.sizes), items.subset.parts[0][0].known_features)
    sizes = np.bincount(groups[kept], items.sizes[kept]).astype(np.int64)
    return _Items(means, sizes, mean(items.times), mean(items.thresholds).astype(np.float32))


def _edges(items: _Items) -> tuple[Edges, Mask]:
    """Weights are scores in units of the threshold, lowered with the time between the two ends."""
    neighbours, scores = timed_graph(items.subset, items.times)
    weights = (
        scores * closeness(items.times, neighbours) / np.sqrt(items.thresholds[neighbours] * items.thresholds[:, None])
    )
    edges = undirected(neighbours, weights.astype(np.float32))
    return edges, edges.weights * items.thresholds[edges.targets] >= _COPY


def _stories(labels: Ints, edges: Edges, times: Times, changes: Ints) -> Stories:
    """The typical document is the one most strongly linked to the rest of its story."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sources = edges.sources
    strengths = np.bincount(sources, edges.weights * (labels[sources] == labels[edges.targets]), len(labels))
    members = np.lexsort((changes, times, labels))
    members = members[sizes[labels[members]] > 1]
    offsets = offsets_of(sizes[sizes > 1])
    return Stories(members, offsets, members[np.lexsort((-strengths[members], labels[members]))][offsets[:-1]])
