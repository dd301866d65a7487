"""Mean vectors. The score of two means is the mean score between their groups' members."""

from typing import Any

import numpy as np

from nearkin_engine.numeric.arrays import Floats, Ints, offsets_of
from nearkin_engine.numeric.hashtable import empty_table, insert
from nearkin_engine.numeric.heap import floor_of
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.numeric.parallel import map_ahead
from nearkin_engine.search.subset import Subset
from nearkin_engine.vectors.vectors import Vectors
from nearkin_engine.vectors.weighting import from_floats

_FEATURES = 400
"""A mean keeps about this many of its heaviest sparse features."""
_MEMBERS = 1000
"""A larger group is represented by an even sample of this size."""
_BATCH = 4000


def mean_of(vectors: Vectors, bounds: Ints, shares: Floats) -> Vectors:
    """One row for each run of rows between `bounds`: their sum, each weighted by its share."""
    dense = np.add.reduceat(vectors.floats() * shares[:, None], bounds[:-1])
    offsets, features, weights = _sparse_sums(vectors[3:], bounds, shares)
    return from_floats(dense, vectors.dense.shape[1])._replace(offsets=offsets, features=features, weights=weights)


def group_means(subset: Subset, groups: Ints, sizes: Ints) -> Vectors:
    """A row for each group from 0, none of which is empty. A negative group is left out, and `sizes` are weights."""
    members = np.flatnonzero(groups >= 0)
    members = members[np.argsort(groups[members], kind="stable")]
    counts = np.bincount(groups[members])
    ranks = np.arange(len(members)) - np.repeat(offsets_of(counts)[:-1], counts)
    members = members[ranks % np.repeat(-(-counts // _MEMBERS), counts) == 0]
    own = groups[members]
    bounds = offsets_of(np.bincount(own))
    shares = (sizes[members] / np.bincount(own, sizes[members])[own]).astype(np.float32)
    cuts = np.unique([*np.searchsorted(bounds, np.arange(0, len(members), _BATCH)), len(counts)])

    def batch(number: int) -> Vectors:
        run = bounds[cuts[number] : cuts[number + 1] + 1]
        return mean_of(subset.take(members[run[0] : run[-1]]).vectors, run - run[0], shares[run[0] : run[-1]])

    return Vectors.join(list(map_ahead(batch, range(len(cuts) - 1))))


@kernel
def _sparse_sums(sparse: Any, bounds: Ints, shares: Floats) -> Any:
    offsets, features, weights = sparse
    ends = np.zeros(len(bounds), np.int64)
    kept_features, kept_weights = np.empty_like(features), np.empty_like(weights)
    distinct, sums = np.empty_like(features), np.zeros(len(features), np.float32)
    for run in range(len(bounds) - 1):
        table = empty_table(offsets[bounds[run + 1]] - offsets[bounds[run]])
        count = int64(0)
        for row in range(bounds[run], bounds[run + 1]):
            for at in range(offsets[row], offsets[row + 1]):
                slot = insert(table, np.uint64(features[at]), count)
                count += slot == count
                distinct[slot] = features[at]
                sums[slot] += weights[at] * shares[row]
        floor = max(1.0, floor_of(sums[:count], _FEATURES))
        end = ends[run]
        for slot in range(count):
            if sums[slot] >= floor:
                kept_features[end], kept_weights[end] = distinct[slot], sums[slot] + 0.5
                end += 1
            sums[slot] = 0
        ends[run + 1] = end
    return ends, kept_features[: ends[-1]].copy(), kept_weights[: ends[-1]].copy()
