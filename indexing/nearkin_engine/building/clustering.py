"""Gives a new model its clusters: those of the build before it, unless it was asked to find them afresh."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from nearkin_engine.builds.build import Build, intact_files
from nearkin_engine.clusters.anchors import ANCHORS_FILE, Anchors, keys_of
from nearkin_engine.clusters.assignment import Clusters
from nearkin_engine.clusters.training import describe, follow, group, inherit_ids
from nearkin_engine.numeric.arrays import Ints, Mask, Strings, map_arrays
from nearkin_engine.records import Record
from nearkin_engine.retrieval.local import ROWS_FILE
from nearkin_engine.segments.rows import NO_CLUSTER
from nearkin_engine.text.analyser import Analyser
from nearkin_engine.vectors.vectors import Vectors

_MOST_PLACED = 3000


@dataclass(frozen=True)
class EarlierClusters:
    """What an earlier build says of its clusters. `build` is None if it could not be loaded."""

    anchors: Anchors
    build: Build | None = None

    @classmethod
    def of(cls, build: Build | None) -> Self:
        if build is None or ANCHORS_FILE not in build.manifest.files:
            return cls(Anchors.none(), build)
        return cls(Anchors.of_arrays(map_arrays(build.folder / ANCHORS_FILE)), build)

    @classmethod
    def salvaged(cls, folder: Path, trained_at: int) -> Self | None:
        """From the intact files of a build that cannot be loaded. `trained_at` is the change of its model."""
        for path in intact_files(folder, (ANCHORS_FILE, ROWS_FILE)):
            try:
                arrays = map_arrays(path)
                if path.name == ANCHORS_FILE:
                    return cls(Anchors.of_arrays(arrays))
                ids = Strings(arrays["ids"], arrays["id_offsets"])
                return cls(Anchors.of_rows(ids, arrays["changes"], arrays["clusters"], trained_at))
            except ValueError, KeyError:
                continue
        return None

    def of_sample(self, sample: Sequence[Record]) -> Anchors:
        """An entry for each document of the sample, in order."""
        keys, changes = keys_of(record.id for record in sample), np.array([record.change for record in sample])
        known = self.anchors.look_up(keys)
        if self.build is None:
            return known
        trained_at = self.build.manifest.training.change
        rows = self.build.segment.find([sample[at].id for at in np.flatnonzero(known.changes != changes).tolist()])
        if not len(rows) and (known.clusters == NO_CLUSTER).all():
            # Every document has been replaced, so the earlier model places some of the new ones.
            rows, trained_at = self.build.model.encode(sample[:_MOST_PLACED]).rows, int(changes.max())
        found = Anchors.of_rows(rows.ids, rows.changes, rows.clusters, trained_at).joined(known).look_up(keys)
        founded = dict(zip(self.anchors.clusters.tolist(), self.anchors.founded.tolist(), strict=True))
        return found._replace(
            arrivals=np.where(known.arrivals >= 0, known.arrivals, found.arrivals),
            founded=np.array([founded.get(cluster, trained_at) for cluster in found.clusters.tolist()]),
        )


class Clustering(NamedTuple):
    """With `afresh`, a cluster only inherits the id of one with mostly its members. New ids start at `first_id`."""

    earlier: EarlierClusters
    afresh: bool
    first_id: int


def make_clusters(
    sample: Sequence[Record],
    vectors: Vectors,
    analyser: Analyser,
    numbers: Ints,
    clustering: Clustering,
) -> tuple[Clusters, Anchors]:
    """`vectors` are the sample's, and `numbers` the whole corpus's change numbers."""
    earlier, afresh, first_id = clustering
    before, changes = earlier.of_sample(sample), np.array([record.change for record in sample])
    arrivals, now = np.where(before.arrivals >= 0, before.arrivals, changes), int(numbers[-1])
    known = (before.clusters != NO_CLUSTER) & vectors.floats().any(axis=1)
    options = analyser.options
    if afresh or not known.any():
        grouping = group(vectors, options.clusters, options.seed)
        ids = inherit_ids(grouping.labels, len(grouping.centres), before.clusters, first_id)
        targets, founded, carried = grouping.labels, [now] * len(ids), Anchors.none()
    else:
        old_ids, members, labels = np.unique(before.clusters[known], return_index=True, return_inverse=True)
        targets = np.full(len(sample), -1)
        targets[known] = np.where(_is_trusted(labels, (before.changes == changes)[known]), labels, -1)
        established = known & (arrivals <= np.maximum(before.founded, np.median(arrivals)))
        grouping, targets = follow(vectors, targets, established, options.clusters, options.seed)
        added = len(grouping.centres) - len(old_ids)
        ids = [*old_ids.tolist(), *range(first_id, first_id + added)]
        founded = [*before.founded[known][members].tolist(), *[now] * added]
        stands = np.isin(earlier.anchors.changes, numbers) & np.isin(earlier.anchors.clusters, old_ids)
        # A new subject takes documents from the clusters, and only the sample says which.
        carried = Anchors.none() if added else earlier.anchors.take(stands)
    anchors = Anchors(before.keys, changes, np.array(ids)[targets], arrivals, np.array(founded)[targets])
    return describe(grouping, ids, vectors, analyser), anchors.take(targets >= 0).joined(carried)


def _is_trusted(labels: Ints, unchanged: Mask) -> Mask:
    """An edit may have changed a document's subject. Its old cluster counts only where most members were edited."""
    mostly_edited = 2 * np.bincount(labels, unchanged) < np.bincount(labels)
    return np.asarray(unchanged | mostly_edited[labels])
