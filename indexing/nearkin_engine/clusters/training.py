"""Finds a new model's clusters, and carries the ids of the previous build's over to them."""

from dataclasses import dataclass

import numpy as np

from nearkin_engine.clusters.assignment import Clusters, Description, strongest
from nearkin_engine.clusters.kmeans import find_clusters
from nearkin_engine.clusters.labels import keywords_of, labels_of
from nearkin_engine.numeric.arrays import Floats, Ints, unit_rows
from nearkin_engine.segments.rows import NO_CLUSTER
from nearkin_engine.text.analyser import Analyser
from nearkin_engine.vectors.vectors import Vectors


@dataclass(frozen=True)
class Grouping:
    """Clusters without ids, largest first. `labels` gives each row's cluster, counted from 0, or -1."""

    rule: Floats
    centres: Floats
    labels: Ints


def group(vectors: Vectors, count: int | None, seed: int, start: Ints | None = None) -> Grouping:
    """Clusters rows that come in random order; see `find_clusters`. No cluster is empty."""
    floats = vectors.floats()
    points = unit_rows(floats)
    placed = np.flatnonzero(points.any(axis=1))
    rule = np.zeros((points.shape[1], 1), np.float32)
    if len(placed) > 1:
        rule = find_clusters(points[placed], count, seed, None if start is None else start[placed])
    labels = strongest(floats, np.ascontiguousarray(rule))
    sizes = np.bincount(labels[placed], minlength=rule.shape[1])
    order = np.argsort(-sizes, kind="stable")[: max(1, np.count_nonzero(sizes))]
    rule = np.ascontiguousarray(rule[:, order])
    labels = strongest(floats, rule) if len(order) > 1 else np.zeros(len(points), np.int64)
    return Grouping(rule, unit_rows(np.array([points[labels == c].sum(axis=0) for c in range(len(order))])), labels)


def train_clusters(vectors: Vectors, analyser: Analyser, before: Ints, follow: bool, first_id: int) -> Clusters:
    """`before` gives each row's cluster id in the previous build, or NO_CLUSTER.

    With `follow`, those clusters are kept and only fitted to the new vectors. Otherwise clusters are found afresh.
    """
    start = None
    if follow and (known := (before != NO_CLUSTER) & vectors.scales.any(axis=1)).any():
        start = np.where(known, np.searchsorted(np.unique(before[known]), before), -1)
    grouping = group(vectors, analyser.options.clusters, analyser.options.seed, start)
    count = len(grouping.centres)
    keywords = keywords_of(vectors, grouping.labels, count, analyser)
    ids = inherit_ids(grouping.labels, count, before, first_id)
    descriptions = [
        Description(id=id, label=label, keywords=tuple(words))
        for id, label, words in zip(ids, labels_of(keywords), keywords, strict=True)
    ]
    return Clusters(descriptions, grouping.rule, grouping.centres)


def inherit_ids(labels: Ints, count: int, before: Ints, first_id: int) -> list[int]:
    """A cluster takes an old id if each of the two holds most of the other's members; otherwise a new one."""
    ids = []
    for cluster in range(count):
        old, shared = np.unique(before[(labels == cluster) & (before != NO_CLUSTER)], return_counts=True)
        if len(old) and 2 * shared.max() > max(shared.sum(), (before == old[shared.argmax()]).sum()):
            ids.append(int(old[shared.argmax()]))
        else:
            ids.append(first_id)
            first_id += 1
    return ids
