"""A trained key: a linear model over a text's features and its dense channels, with calibrated probabilities."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from xxhash import xxh3_64_intdigest

from nearkin_engine.decisions.features import count_features, tokens_of, weigh
from nearkin_engine.numeric.arrays import Array, Floats, Hashes, Ints
from nearkin_engine.numeric.hashtable import MISSING, value_of
from nearkin_engine.numeric.kernels import kernel, prefetch
from nearkin_engine.records import Value
from nearkin_engine.text.analyser import Analysis
from nearkin_engine.text.tokens import Folding
from nearkin_engine.vectors.vectors import Vectors

SIGNALS = 3
"""A value gets a score from the features, from the dense channel and from the pretrained one."""
_FOREIGN, _NATIVE = 0.1, 0.4
"""Between these shares of known words, a prediction passes from the pretrained channel alone to all signals."""
_AHEAD = 8


class Settings(BaseModel):
    """`values` are in the order of the columns. With `partial`, the build's documents also hold other values.

    `curve` is the slope and the shift that correct the log odds of the likeliest value.
    """

    values: list[Value]
    multiple: bool
    partial: bool
    ngrams: tuple[int, int]
    curve: tuple[float, float] = (1.0, 0.0)


class Tables(NamedTuple):
    """`table` gives a feature's row in `idf`, `weights` and `scales`; its weights are `weights[row] * scales[row]`.

    `dense` and `pretrained` are (dimensions, values), and `intercepts` is (SIGNALS, values). `mix` has a factor for
    each signal and then a bias: one row for texts with known words, and one for the others. `trained` has the keys of
    the ids that the model learned from.
    """

    table: Hashes
    idf: Floats
    weights: NDArray[np.int8]
    scales: Floats
    dense: Floats
    pretrained: Floats
    intercepts: Floats
    mix: Floats
    trained: Hashes


@dataclass(frozen=True)
class Classifier:
    settings: Settings
    tables: Tables

    @cached_property
    def known(self) -> frozenset[Value]:
        return frozenset(self.settings.values)

    def has_learned_from(self, id: str) -> bool:
        return bool(value_of(self.tables.trained, np.uint64(id_key(id))) != MISSING)

    def likeliest(self, analysis: Analysis, vector: Vectors, folding: Folding, least: float) -> dict[Value, float]:
        """The values with at least this probability, and the likeliest in any case."""
        settings = self.settings
        columns, probabilities = _likeliest(
            tokens_of(analysis),
            folding,
            *settings.ngrams,
            vector[:2],
            self._arrays,
            settings.multiple,
            settings.curve,
            least,
        )
        return dict(zip(map(settings.values.__getitem__, columns.tolist()), probabilities.tolist(), strict=True))

    @cached_property
    def _arrays(self) -> tuple[Array, ...]:
        return tuple(self.tables)


def id_key(id: str) -> int:
    return xxh3_64_intdigest(id.encode())


@kernel
def probabilities_of(logits: NDArray[np.float64], multiple: bool, curve: tuple[float, float]) -> NDArray[np.float64]:
    """Of one text. Each value of a list has its own chance; single values share theirs with "none of these"."""
    if multiple:
        return np.asarray(1 / (1 + np.exp(-logits)))
    top = max(0.0, logits.max())
    shares: NDArray[np.float64] = np.exp(logits - top)
    shares[:] /= shares.sum() + np.exp(-top)
    best = shares.argmax()
    first = min(max(shares[best], 1e-9), 1 - 1e-9)
    corrected = 1 / (1 + np.exp(-curve[0] * np.log(first / (1 - first)) - curve[1]))
    shares[:] = np.minimum(shares * (1 - corrected) / (1 - first), corrected * (1 - 1e-6))
    shares[best] = corrected
    return shares


@kernel
def _likeliest(
    tokens: Any,
    folding: Folding,
    shortest: int,
    longest: int,
    channels: Any,
    tables: Any,
    multiple: bool,
    curve: tuple[float, float],
    least: float,
) -> tuple[Ints, NDArray[np.float64]]:
    table, idf, weights, scales, dense, pretrained, intercepts, mixes, _ = tables
    bags = count_features(tokens, np.array([0, len(tokens[4]) - 1]), folding, shortest, longest)
    _, rows, values, coverage = weigh(bags, table, idf)
    signals = intercepts.copy()
    for i in range(len(rows)):
        if i + _AHEAD < len(rows):
            prefetch(weights, rows[i + _AHEAD] * weights.shape[1])
        _add(signals[0], weights[rows[i]], values[i] * scales[rows[i]])
    for part in range(2):
        vector, matrix = (channels[1], pretrained) if part else (channels[0], dense)
        direction = vector[0].astype(np.float32)
        direction /= max(1.0, np.sqrt((direction * direction).sum()))
        for i in range(len(matrix)):
            _add(signals[1 + part], matrix[i], direction[i])
    native = min(1.0, max(0.0, (coverage[0] - _FOREIGN) / (_NATIVE - _FOREIGN)))
    mix = native * mixes[0] + (1 - native) * mixes[1]
    logits = np.full(signals.shape[1], np.float64(mix[SIGNALS]))
    for signal in range(SIGNALS):
        logits += mix[signal] * signals[signal]
    probabilities = probabilities_of(logits, multiple, curve)
    (columns,) = (probabilities >= min(least, probabilities.max())).nonzero()
    return columns, probabilities[columns]


@kernel
def _add(total: Floats, row: Array, factor: float) -> None:
    for j in range(len(total)):
        total[j] += np.float32(factor) * np.float32(row[j])
