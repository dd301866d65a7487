"""Which cluster each document belongs to across builds, so that retraining keeps the clusters' ids.

Each retraining aims at the cluster that a document was first given, and not at the one that the last model gave it.
The few documents that each model misplaces therefore do not add up over many rebuilds.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from nearkin_engine.numeric.arrays import Array, Hashes, Ints, Strings, save_arrays
from nearkin_engine.segments.rows import NO_CLUSTER

ANCHORS_FILE = "anchors.arrays"
_MOST = 1_000_000


class Anchors(NamedTuple):
    """Parallel arrays with an entry for each document. `keys` are hashes of ids, and the rest are numbers.

    `changes` names the version that was placed in the cluster, `arrivals` the first version that was seen, and
    `founded` the collection's change at which the document's cluster was made.
    """

    keys: Hashes
    changes: Ints
    clusters: Ints
    arrivals: Ints
    founded: Ints

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, np.uint64), *np.zeros((4, 0), np.int64))

    @classmethod
    def of_rows(cls, ids: Strings, changes: Ints, clusters: Ints, founded: int) -> Self:
        """For documents that a segment holds, and that no retraining has seen."""
        keys = keys_of(ids.take(np.arange(len(ids))))
        return cls(keys, changes, clusters, changes, np.full(len(keys), founded))

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls._make(arrays[name] for name in cls._fields)

    def save(self, folder: Path) -> None:
        save_arrays(folder / ANCHORS_FILE, self._asdict())

    def take(self, entries: Array) -> Self:
        return type(self)._make(array[entries] for array in self)

    def joined(self, other: Self) -> Self:
        """These entries, and as many as there is room for of the other's on further documents."""
        further = other.take(np.flatnonzero(~np.isin(other.keys, self.keys))[: max(0, _MOST - len(self.keys))])
        return type(self)._make(map(np.concatenate, zip(self, further, strict=True)))

    def look_up(self, keys: Hashes) -> Self:
        """An entry for each key. That of an unknown document has NO_CLUSTER, and -1 for its other numbers."""
        found = type(self)(keys, *np.full((4, len(keys)), NO_CLUSTER))
        _, wanted, entries = np.intersect1d(keys, self.keys, return_indices=True)
        for target, source in zip(found[1:], self[1:], strict=True):
            target[wanted] = source[entries]
        return found


def keys_of(ids: Iterable[str]) -> Hashes:
    return np.array([xxh3_64_intdigest(id.encode()) for id in ids], np.uint64)
