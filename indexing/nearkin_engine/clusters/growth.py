"""Carries clusters over to a new model's vectors, and finds the subjects that have appeared since.

`vectors` have length 1 and come in random order. `labels` count the clusters from 0, with -1 for an unlabelled row.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from nearkin_engine.clusters.kmeans import LARGEST_SAMPLE, find_clusters, partition
from nearkin_engine.numeric.arrays import Floats, Ints, Mask, unit_rows

_LARGEST_FIT = 3 * LARGEST_SAMPLE
_MOST_CLUSTERS = 1000
_GROUPS_PER_CLUSTER, _FEWEST_GROUPS, _MOST_GROUPS = 3, 40, 300
_ESTABLISHED_PER_GROUP = 8
"""With fewer established documents to expect in a group, their absence says too little."""
_SCARCE_IN_CORE, _SCARCE_IN_SUBJECT = 0.4, 0.6
"""The most established documents that a new subject, and its core, may have, as a share of the expected number."""
_DEVIATIONS = 3.5
"""By how many standard deviations they must fall short of that number."""
_LEAST_MERGING_COSINE = 0.5
_SAME_SUBJECT_COSINE = 0.88
"""A group so close to a cluster is that cluster's subject, which has become more frequent."""
_FEWEST_MEMBERS = 5


def fit_rule(vectors: Floats, labels: Ints) -> Floats:
    """The (dimensions, clusters) linear rule that best keeps the labelled rows where they are."""
    count = len(np.unique(labels[labels >= 0]))
    if count < 2:
        return np.zeros((vectors.shape[1], 1), np.float32)
    (labelled,) = (labels >= 0).nonzero()
    rows = np.union1d(labelled[:_LARGEST_FIT], labelled[np.unique(labels[labelled], return_index=True)[1]])
    # A small cluster's members count for more, so that its large neighbours do not absorb it.
    weights = np.bincount(labels[rows])[labels[rows]] ** -0.5
    fit = LogisticRegression(alpha=0.01, fit_intercept=False, max_iter=200)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        rule = fit.fit(vectors[rows], labels[rows], weights / weights.mean()).coef_.T
    return np.asarray(np.hstack([-rule, rule]) if count == 2 else rule, np.float32)


def new_subjects(vectors: Floats, labels: Ints, established: Mask, asked: int | None, seed: int) -> list[Ints]:
    """The rows of each new subject: a group of similar documents among which the `established` ones are scarce.

    Where too few documents are established to tell, the rows are clustered afresh, and any group that has none of them
    is new. Such groups only make up the number of clusters that was `asked` for, if one was.
    """
    count = int(labels.max()) + 1
    mean = vectors.mean(axis=0)
    centres = _centres(unit_rows(vectors - mean), [np.flatnonzero(established & (labels == c)) for c in range(count)])
    points, established = unit_rows(vectors[:LARGEST_SAMPLE] - mean), established[:LARGEST_SAMPLE]
    if established.all():
        return []
    wanted = min(max(_FEWEST_GROUPS, _GROUPS_PER_CLUSTER * count), _MOST_GROUPS)
    size = min(wanted, int(established.sum()) // _ESTABLISHED_PER_GROUP)
    unseen: list[Ints] = []
    if size < min(wanted, 2 * count + 2):
        rule = find_clusters(vectors, asked if asked and asked > count else None, seed)
        groups = sorted(_members((vectors[:LARGEST_SAMPLE] @ rule).argmax(axis=1)), key=len, reverse=True)
        unseen = [rows for rows in groups if not established[rows].any() and len(rows) >= _FEWEST_MEMBERS]
        unseen = unseen[: max(0, (asked or _MOST_CLUSTERS) - count)]
        groups = [rows for rows in groups if not any(rows is other for other in unseen)]
    else:
        groups = _members(partition(points, size, seed))
        cores = [rows[~established[rows]] for rows in groups if _is_scarce(established, rows, _SCARCE_IN_CORE)]
        # A core gains the documents that are nearer to it than to any cluster.
        nearest = (points @ np.vstack([centres, _centres(points, _merged(points, cores, centres))]).T).argmax(axis=1)
        groups = _members(nearest - count)
    fewest = max(_FEWEST_MEMBERS, len(points) / max(50, 4 * count))
    subjects = [
        rows[~established[rows]]
        for rows in groups
        if len(rows) >= fewest
        and _is_scarce(established, rows, _SCARCE_IN_SUBJECT)
        and _is_significant(established, rows)
    ]
    subjects = [
        rows for rows in unseen + subjects if (_centres(points, [rows]) @ centres.T).max() < _SAME_SUBJECT_COSINE
    ]
    return subjects[: max(0, _MOST_CLUSTERS - count)]


def _members(labels: Ints) -> list[Ints]:
    return [np.flatnonzero(labels == label) for label in np.unique(labels[labels >= 0])]


def _centres(points: Floats, groups: list[Ints]) -> Floats:
    return unit_rows(np.array([points[rows].sum(axis=0) for rows in groups]).reshape(len(groups), points.shape[1]))


def _is_scarce(established: Mask, rows: Ints, share: float) -> bool:
    return bool(established[rows].mean() < share * established.mean())


def _is_significant(established: Mask, rows: Ints) -> bool:
    """Whether chance is unlikely to have kept so many established documents out of the group."""
    share = established.mean()
    return bool(share * len(rows) - established[rows].sum() >= _DEVIATIONS * np.sqrt(len(rows) * share * (1 - share)))


def _merged(points: Floats, groups: list[Ints], centres: Floats) -> list[Ints]:
    """Joins the groups that are closer together than nearly any cluster is to its nearest neighbour."""
    closest = (centres @ centres.T - 2 * np.eye(len(centres))).max(axis=1)
    threshold = max(_LEAST_MERGING_COSINE, float(np.quantile(closest, 0.9)))
    while len(groups) > 1:
        means = _centres(points, groups)
        cosines = np.triu(means @ means.T, 1)
        if cosines.max() < threshold:
            break
        first, second = divmod(int(cosines.argmax()), len(groups))
        groups[first] = np.concatenate([groups[first], groups.pop(second)])
    return groups
