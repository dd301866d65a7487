"""Finds clusters among vectors, afresh or by following earlier ones, and describes them."""

from dataclasses import dataclass

import numpy as np

from nearkin_engine.clusters.assignment import Clusters, Description, strongest
from nearkin_engine.clusters.growth import fit_rule, new_subjects
from nearkin_engine.clusters.kmeans import find_clusters
from nearkin_engine.clusters.labels import keywords_of, labels_of
from nearkin_engine.numeric.arrays import Floats, Ints, Mask, unit_rows
from nearkin_engine.segments.rows import NO_CLUSTER
from nearkin_engine.text.analyser import Analyser
from nearkin_engine.vectors.vectors import Vectors


@dataclass(frozen=True)
class Grouping:
    """Clusters without ids. `labels` gives each row's cluster, counted from 0, or -1."""

    rule: Floats
    centres: Floats
    labels: Ints


def group(vectors: Vectors, count: int | None, seed: int, start: Ints | None = None) -> Grouping:
    """Clusters rows that come in random order; see `find_clusters`. The largest is first, and none is empty.

    `start` gives the rows' earlier clusters, counted from 0 and with -1 for none. Those are then only adjusted.
    """
    floats = vectors.floats()
    points = unit_rows(floats)
    placed = np.flatnonzero(points.any(axis=1))
    rule = np.zeros((points.shape[1], 1), np.float32)
    if len(placed) > 1:
        rule = find_clusters(points[placed], count, seed) if start is None else fit_rule(points[placed], start[placed])
    labels = strongest(floats, np.ascontiguousarray(rule))
    sizes = np.bincount(labels[placed], minlength=rule.shape[1])
    order = np.argsort(-sizes, kind="stable")[: max(1, np.count_nonzero(sizes))]
    return _grouping(floats, rule[:, order])


def follow(vectors: Vectors, labels: Ints, established: Mask, asked: int | None, seed: int) -> tuple[Grouping, Ints]:
    """Keeps every cluster of `labels` in its place, and adds one for each new subject; see `new_subjects`.

    Also returns the cluster that each row is meant to be in, which for an unlabelled row is the one that it falls in.
    """
    floats = vectors.floats()
    points = unit_rows(floats)
    placed, targets = np.flatnonzero(points.any(axis=1)), labels.copy()
    for rows in new_subjects(points[placed], labels[placed], established[placed], asked, seed):
        # No cluster may lose its last members to a new subject.
        if np.isin(targets[placed[rows]], [-1, *np.unique(np.delete(targets, placed[rows]))]).all():
            targets[placed[rows]] = targets.max() + 1
    grouping = _grouping(floats, fit_rule(points, targets))
    return grouping, np.where(targets >= 0, targets, grouping.labels)


def _grouping(floats: Floats, rule: Floats) -> Grouping:
    rule, points, count = np.ascontiguousarray(rule), unit_rows(floats), rule.shape[1]
    labels = strongest(floats, rule) if count > 1 else np.zeros(len(points), np.int64)
    return Grouping(rule, unit_rows(np.array([points[labels == c].sum(axis=0) for c in range(count)])), labels)


def describe(grouping: Grouping, ids: list[int], vectors: Vectors, analyser: Analyser) -> Clusters:
    """The clusters with these ids, named by the words of `vectors`, which are those that were grouped."""
    keywords = keywords_of(vectors, grouping.labels, len(ids), analyser)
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
