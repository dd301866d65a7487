"""Which hits are copies of one another."""

from typing import Any

import numpy as np

from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.numeric.hashtable import filled, value_of
from nearkin_engine.numeric.kernels import kernel
from nearkin_engine.results import Hit
from nearkin_engine.segments.scoring import SPARSE_SCORE, dense_scores
from nearkin_engine.vectors.vectors import SCORE_UNIT, Vectors

_NEAR_IDENTICAL = 0.9 * SCORE_UNIT


def collapse(hits: list[Hit], documents: Vectors) -> list[Hit]:
    """The hits, best first, less those nearly identical to a better one, which counts them."""
    for hit, copies in zip(hits, _copies(tuple(documents)).tolist(), strict=True):
        hit.duplicates = copies
    return [hit for hit in hits if hit.duplicates >= 0]


@kernel
def _copies(vectors: Any) -> Ints:
    """How many later rows each row takes in, or -1 if it is taken in itself."""
    dense, pretrained, scales, offsets, features, weights = vectors
    copies = np.zeros(len(dense), np.int64)
    lengths = np.zeros(len(dense))
    for row in range(len(dense)):
        for weight in weights[offsets[row] : offsets[row + 1]]:
            lengths[row] += weight * weight
        lengths[row] = np.sqrt(lengths[row])
    for row in range(len(dense)):
        if copies[row] < 0:
            continue
        own = filled(features[offsets[row] : offsets[row + 1]], weights[offsets[row] : offsets[row + 1]])
        later = np.arange(row + 1, len(dense))
        scores = dense_scores((dense[row:], pretrained[row:], scales[row:]), vectors[:3], later)
        for i, other in enumerate(later):
            if copies[other] < 0 or scores[i] + lengths[row] * lengths[other] * SPARSE_SCORE < _NEAR_IDENTICAL:
                continue
            product = 0
            for at in range(offsets[other], offsets[other + 1]):
                product += max(0, value_of(own, np.uint64(features[at]))) * weights[at]
            if scores[i] + product * SPARSE_SCORE >= _NEAR_IDENTICAL:
                copies[row] += 1
                copies[other] = -1
    return copies
