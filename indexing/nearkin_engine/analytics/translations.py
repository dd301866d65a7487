"""Joins groups of documents that tell one story in different languages, by the pretrained encoder."""

import numpy as np

from nearkin_engine.analytics.linkage import average_linkage, undirected
from nearkin_engine.analytics.surprise import Times
from nearkin_engine.model.crossing import likeness, pretrained_part
from nearkin_engine.numeric.arrays import Ints, unit_rows
from nearkin_engine.search.graph import NO_NEIGHBOUR, NeighbourSearch
from nearkin_engine.search.subset import Subset
from nearkin_engine.segments.languages import languages_of
from nearkin_engine.vectors.vectors import Vectors
from nearkin_engine.vectors.weighting import from_floats

_SAME_STORY = 0.7
"""The likeness from which two groups report one event."""
_NEIGHBOURS = 6
_BATCH = 20_000


def joined_across_languages(labels: Ints, subset: Subset, times: Times, background: float, halving_gap: float) -> Ints:
    """New labels for the subset's documents. `background` is the encoder's cosine for unrelated texts.

    Two groups that are `halving_gap` seconds apart count as half as alike. Two of one language count as unlike.
    """
    codes = [code or "" for segment, rows in subset.parts for code in languages_of(segment.rows.fields, rows)]
    names, languages = np.unique(codes, return_inverse=True)
    if np.count_nonzero(names != "") < 2:
        return labels
    _, first, groups = np.unique(labels, return_index=True, return_inverse=True)
    vectors, languages = _directions(subset, groups), languages[first]
    neighbours = np.full((len(first), _NEIGHBOURS), NO_NEIGHBOUR, np.int32)
    cosines = np.zeros(neighbours.shape, np.float32)
    for language in np.flatnonzero(names != ""):
        own = np.flatnonzero(languages == language)
        others = np.flatnonzero((languages != language) & (names[languages] != ""))
        if len(own) and len(others):
            search = NeighbourSearch(Subset.of_vectors(vectors.take(others), 0), queries=len(own))
            found, cosines[own] = search.nearest(vectors.take(own), _NEIGHBOURS)
            neighbours[own] = np.where(found == NO_NEIGHBOUR, NO_NEIGHBOUR, others[found])
    with np.errstate(invalid="ignore"):
        moments = np.bincount(groups, np.nan_to_num(times)) / np.bincount(groups, ~np.isnan(times))
    gaps = np.nan_to_num(moments[neighbours] - moments[:, None]) / halving_gap
    edges = undirected(neighbours, (likeness(cosines, background) / (1 + gaps**2) / _SAME_STORY).astype(np.float32))
    return average_linkage(edges, np.ones(len(first), np.int64), np.zeros(len(edges.weights), bool))[groups]


def _directions(subset: Subset, groups: Ints) -> Vectors:
    """Each group's mean in the pretrained channel, at length 1."""
    sums = np.zeros((groups.max() + 1, subset.parts[0][0].rows.vectors.pretrained.shape[1]), np.float32)
    for (segment, rows), start in zip(subset.parts, subset.offsets.tolist(), strict=False):
        for at in range(0, len(rows), _BATCH):
            batch = segment.rows.vectors.pretrained[rows[at : at + _BATCH]]
            np.add.at(sums, groups[start + at : start + at + len(batch)], unit_rows(batch.astype(np.float32)))
    return pretrained_part(from_floats(sums, 0))
