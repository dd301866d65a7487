"""Turns a query's best score into a confidence that means the same in every collection."""

from bisect import bisect
from collections.abc import Sequence
from math import exp, log, sqrt
from statistics import median

import numpy as np
from pydantic import BaseModel

SHARES = (0.01, 0.025, 0.0625, 0.12, 0.25, 0.5, 0.75, 0.95)
_POWER = 0.25
_THRESHOLD = SHARES.index(0.5 ** (1 / _POWER))
_LEVELS = (0.0, *(share**_POWER for share in SHARES), 1.0)
USUAL_SCORES = (0.08, 0.11, 0.15, 0.19, 0.25, 0.35, 0.5, 0.8)
"""The scale before the first build, and for a build with no dense channel and few documents."""


_STRENGTH_POWER = 0.35
_LARGEST_COLLECTION = 15_000


class Confidence(BaseModel):
    """For queries of each of the ascending `lengths`, in tokens, the evidence at the quantiles in SHARES.

    It comes from the collection's own texts, each searched for among the others. Confidence is the fourth root of the
    share of those that had less evidence than the query. Without `uses_strength` the evidence is the best score alone.
    """

    lengths: list[int] = [1]
    scores: list[list[float]] = [list(USUAL_SCORES)]
    uses_strength: bool = False

    def __call__(self, best_score: float, length: int, strength: float) -> float:
        if self.uses_strength:
            best_score = evidence(best_score, strength)
        above = bisect(self.lengths, length)
        if above in (0, len(self.lengths)):
            return _level(best_score, self.scores[max(0, above - 1)])
        shorter, longer = self.lengths[above - 1 : above + 1]
        low, high = _level(best_score, self.scores[above - 1]), _level(best_score, self.scores[above])
        return low + (high - low) * log(length / shorter) / log(longer / shorter)


def evidence(best_score: float, strength: float) -> float:
    """A foreign question can score well on common words alone, but those point to none of the collection's subjects.

    The higher the score, the less that matters: a copy of a document is a match whatever its words.
    """
    return float(best_score * min(1.0, max(strength + 0.05, best_score**6)) ** _STRENGTH_POWER)


def scale_of(scores: Sequence[float], evidences: Sequence[float], documents: int, shortness: float) -> list[float]:
    """One length's row of `Confidence.scores`, from the best scores and the evidence of the collection's own texts.

    Their lowest quantiles tell little about foreign questions, so the point of confidence 0.5 is set apart. It rises
    with the usual score, and with what chance alone reaches: more among many documents, and among short ones.
    """
    usual = max(median(scores), 0.07 + 0.13 * shortness)
    threshold = 0.143 * sqrt(usual) * min(max(documents, 12), _LARGEST_COLLECTION) ** 0.1 * exp(0.42 * shortness)
    scale = [threshold * usual_score / USUAL_SCORES[_THRESHOLD] for usual_score in USUAL_SCORES[: _THRESHOLD + 1]]
    for quantile in np.quantile(evidences, SHARES[_THRESHOLD + 1 :]).tolist():
        least = scale[-1] + (1 - scale[-1]) * 0.04
        scale.append(min(max(quantile, least), (1 + scale[-1]) / 2 if quantile > 0.97 else 1))
    return [round(knot, 4) for knot in scale]


def _level(score: float, quantiles: Sequence[float]) -> float:
    if not 0 < score < 1:
        return float(score > 0)
    knots = (0.0, *quantiles, 1.0)
    above = bisect(knots, score)
    low, high = _LEVELS[above - 1], _LEVELS[above]
    return low + (high - low) * (score - knots[above - 1]) / (knots[above] - knots[above - 1])
