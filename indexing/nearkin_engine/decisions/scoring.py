"""Scores that take time into account, and the probability that a hit is a duplicate."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from pydantic import BaseModel

from nearkin_engine.numeric.arrays import Array
from nearkin_engine.text.features import FIRST_ANSWER
from nearkin_engine.vectors.vectors import Vectors

BACKGROUND_RANK = 10
"""The hit at this rank shows what a merely related document scores."""
_BACKGROUNDS = 0.1, 0.4
"""Below this range there are too few hits to tell. Above it they are taken for more reports of the same problem."""
_LEAST_KEPT = 0.25
_UNDATED_DAYS = 30.0
_SPARED = 0.8


class Scoring(Protocol):
    def searched(self, queries: Vectors) -> Vectors:
        """The vectors to take dot products with."""

    def scores(self, products: Array, queries: Vectors, days: Array, adequacies: Array) -> Array:
        """Scores of at most 1, which rise with `products` and `adequacies` and fall with `days`.

        The arrays are (queries, documents). `days` is NaN for no date, and `adequacies` come from `decisions.detail`.
        """


@dataclass(frozen=True)
class Recency:
    """The usual score, of which a document keeps from all to a quarter, by its distance in time."""

    half_life: float

    def searched(self, queries: Vectors) -> Vectors:
        return queries

    def scores(self, products: Array, queries: Vectors, days: Array, adequacies: Array) -> Array:
        return np.asarray(products * self.factors(days))

    def factors(self, days: Array) -> Array:
        """A document with no date counts as one half-life away."""
        return np.asarray(_LEAST_KEPT + (1 - _LEAST_KEPT) * np.nan_to_num(0.5 ** (days / self.half_life), nan=0.5))


class Duplication(BaseModel, frozen=True):
    """How duplicates are ranked. The defaults serve a collection that has no marked duplicates to fit to.

    The dense channel finds a subject rather than one problem, so it keeps only `dense` of its weight. A score falls
    as a power `decay` of the days between two reports, unless a `half_life` is given. `odds` are the logistic
    model's factors for `evidence`, and then its bias.
    """

    dense: float = 0.55
    decay: float = 0.14
    half_life: float | None = None
    odds: tuple[float, ...] = (12.0, -7.0, -9.0, -4.7)

    def searched(self, queries: Vectors) -> Vectors:
        """Without the answer channel: a report is no more of a duplicate for having been answered."""
        (kept,) = (queries.features < FIRST_ANSWER).nonzero()
        return queries._replace(
            scales=queries.scales * np.array([self.dense, 1], np.float32),
            offsets=kept.searchsorted(queries.offsets),
            features=queries.features[kept],
            weights=queries.weights[kept],
        )

    def scores(self, products: Array, queries: Vectors, days: Array, adequacies: Array) -> Array:
        dense_shares = np.square(queries.dense * queries.scales[:, :1]).sum(axis=1, keepdims=True)
        likeness = np.clip(products / (1 - (1 - self.dense) * dense_shares), 0, 1)
        if self.half_life:
            factors = Recency(self.half_life).factors(days)
        else:
            factors = (1 + np.nan_to_num(days, nan=_UNDATED_DAYS)) ** -self.decay
        # A copy is a duplicate at any age.
        return np.asarray(likeness * (factors * adequacies) ** (1 - _SPARED * likeness**2))

    def probabilities(self, scores: Array) -> Array:
        """`scores` is (queries, hits), with each query's best hits in descending order."""
        return np.asarray(1 / (1 + np.exp(-(evidence(scores) @ self.odds[:-1] + self.odds[-1]))))


def evidence(scores: Array) -> Array:
    """(queries, hits, 3): a hit's score, what related documents score, and how far it is behind the best hit.

    Square roots even out the low scores of long texts and the high ones of short texts.
    """
    background = scores[:, BACKGROUND_RANK - 1 : BACKGROUND_RANK].sum(axis=1, keepdims=True)
    roots, background = np.sqrt(scores), np.sqrt(background.clip(*_BACKGROUNDS))
    return np.stack(np.broadcast_arrays(roots, background, roots[:, :1] - roots), axis=2)
