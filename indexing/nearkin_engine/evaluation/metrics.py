"""The papers' measures of a ranking and of a clustering."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import stats

from nearkin_engine.evaluation.results import Estimate
from nearkin_engine.numeric.arrays import Array, Ints, Mask


def ranking_scores(relevant: Mask, available: Ints) -> dict[str, Array]:
    """Each query's Precision@k, AP@k and nDCG@k.

    `relevant` is (queries, k), and `available` counts each query's relevant documents in the whole index.
    AP@k is the mean of Precision@1 to Precision@k, as in Rogozin, Medvedeva and Ford (2019).
    """
    ranks = np.arange(1, relevant.shape[1] + 1)
    precisions = relevant.cumsum(axis=1) / ranks
    discounts = 1 / np.log2(ranks + 1)
    ideal = discounts.cumsum()[np.clip(available, 1, len(ranks)) - 1]
    return {"precision": precisions[:, -1], "ap": precisions.mean(axis=1), "ndcg": relevant @ discounts / ideal}


def contingency(clusters: Ints, labels: Ints) -> Ints:
    """(clusters, labels): how many documents have both. Each is numbered from 0."""
    table = np.zeros((clusters.max() + 1, labels.max() + 1), np.int64)
    np.add.at(table, (clusters, labels), 1)
    return table


class Pairs(NamedTuple):
    """Pairs of documents. A pair is positive if it shares a cluster, and true if the labels agree with that."""

    true_positive: int
    false_positive: int
    false_negative: int
    true_negative: int

    @classmethod
    def of(cls, clusters: Ints, labels: Ints) -> Self:
        """Counted from group sizes, with no pair listed. A document in cluster -1 shares a cluster with none."""
        placed = clusters >= 0
        both = _pairs_within(clusters[placed] * (labels.max() + 1) + labels[placed])
        together, alike = _pairs_within(clusters[placed]), _pairs_within(labels)
        return cls(both, together - both, alike - both, math.comb(len(labels), 2) - together - alike + both)

    @property
    def f1(self) -> float:
        hits, false_alarms, misses, _ = self
        return 2 * hits / (2 * hits + false_alarms + misses) if hits else 0.0

    @property
    def mcc(self) -> float:
        """0 where it is undefined. Python's integers hold the product, which overflows 64 bits at 500 documents."""
        tp, fp, fn, tn = self
        spread = math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        return (tp * tn - fp * fn) / spread if spread else 0.0


def _pairs_within(groups: Ints) -> int:
    return sum(math.comb(size, 2) for size in np.unique(groups, return_counts=True)[1].tolist())


def estimate(values: Array | Sequence[float], lowest: float = 0.0) -> Estimate:
    """The mean with its 95% Student's t interval, cut to the range from `lowest` to 1. One value has no interval."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(mean=round(mean, 4), low=None, high=None)
    reach = float(stats.t.ppf(0.975, len(values) - 1) * np.std(values, ddof=1) / math.sqrt(len(values)))
    return Estimate(mean=round(mean, 4), low=round(max(lowest, mean - reach), 4), high=round(min(1.0, mean + reach), 4))
