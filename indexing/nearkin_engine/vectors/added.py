"""Added channels: sparse rows that come on top of a text's unit vector, each in a range of features of its own.

Storage, the indexes and scoring treat them as any other sparse features, so they need not know of them.
"""

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Features, Ints
from nearkin_engine.text.features import FIRST_ANSWER
from nearkin_engine.vectors.vectors import Vectors

SparseRows = tuple[Ints, Features, NDArray[np.int16]]
"""Offsets, features, and positive weights in SPARSE_UNITs."""

SLOTS, _SLOT_BITS = 4, 27
FEATURE_MASK = (1 << _SLOT_BITS) - 1
"""Only these bits of a channel's features are kept."""
LONGEST = 0.36
"""The greatest length of a document's row in one channel. It is small so that two documents' score hardly changes."""


def feature_in(slot: int, feature: int) -> int:
    return FIRST_ANSWER | slot << _SLOT_BITS | feature & FEATURE_MASK


def in_slot(slot: int, features: Features) -> NDArray[np.bool_]:
    return np.asarray(features >> _SLOT_BITS == feature_in(slot, 0) >> _SLOT_BITS)


def with_rows(vectors: Vectors, slot: int, rows: SparseRows) -> Vectors:
    """Each vector with its row of a channel after its other features."""
    offsets, features, weights = rows
    features = features & np.uint32(FEATURE_MASK) | np.uint32(feature_in(slot, 0))
    if len(offsets) == 2:
        features, weights = np.concatenate([vectors.features, features]), np.concatenate([vectors.weights, weights])
    else:
        at = np.repeat(vectors.offsets[1:], np.diff(offsets))
        features, weights = np.insert(vectors.features, at, features), np.insert(vectors.weights, at, weights)
    return vectors._replace(offsets=vectors.offsets + offsets, features=features, weights=weights)
