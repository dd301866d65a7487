"""How much detail a text has. A short or a vague document resembles many others without being their duplicate."""

from typing import Any

import numpy as np

from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.numeric.arrays import Array, Floats
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.features import FIRST_ANSWER, TRIGRAM, UNKNOWN, kind_of
from nearkin_engine.vectors.vectors import Vectors

_LENGTH_POWER = 0.1
_SPECIFIC = 1.1
"""A document loses nothing if its words are this much rarer than the query's."""


def detail_of(vectors: Vectors, encoder: Encoder) -> Array:
    """(texts, 2): each text's number of features, and the mean rarity of its terms by their part of the vector."""
    return _detail(vectors[3:], encoder.analyser.rarity, encoder.surprises[1], encoder.analyser.first_code)


def adequacy(queries: Array, documents: Array) -> Array:
    """(queries, documents) from 0 to 1, given the detail of queries (queries, 2) and of their documents (…, 2)."""
    ratios = documents / np.maximum(1e-9, queries[:, None])
    return np.asarray(np.minimum(1, ratios[..., 0]) ** _LENGTH_POWER * np.minimum(1, ratios[..., 1] / _SPECIFIC))


@kernel
def _detail(sparse: Any, rarity: Floats, unseen: float, first_code: int) -> Array:
    offsets, features, weights = sparse
    detail = np.ones((len(offsets) - 1, 2))
    for row in range(len(detail)):
        count, energy, total = 0, 0.0, 0.0
        for at in range(offsets[row], offsets[row + 1]):
            feature = int64(features[at])
            count += feature < FIRST_ANSWER
            if kind_of(feature, first_code, len(rarity)) < TRIGRAM:
                part = np.float64(weights[at]) ** 2
                energy += part
                total += part * (rarity[feature] if feature < UNKNOWN else unseen)
        if total > 0:
            detail[row, 0], detail[row, 1] = count, total / energy
    return detail
