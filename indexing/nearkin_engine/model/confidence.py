"""Turns a query's best score into a confidence that means the same in every collection."""

from bisect import bisect
from collections.abc import Sequence
from math import log

from pydantic import BaseModel

SHARES = (0.01, 0.025, 0.0625, 0.12, 0.25, 0.5, 0.75, 0.95)
_POWER = 0.25
_LEVELS = (0.0, *(share**_POWER for share in SHARES), 1.0)
USUAL_SCORES = (0.08, 0.11, 0.15, 0.19, 0.25, 0.35, 0.5, 0.8)
"""Stands in where a collection has too few documents to calibrate on."""


class Confidence(BaseModel):
    """For queries of each of the ascending `lengths`, in tokens, the best scores at the quantiles in SHARES.

    They come from the collection's own texts, each searched for among the others. Confidence is the
    fourth root of the share of those that found a worse match than the query did.
    """

    lengths: list[int] = [1]
    scores: list[list[float]] = [list(USUAL_SCORES)]

    def __call__(self, best_score: float, length: int) -> float:
        above = bisect(self.lengths, length)
        if above in (0, len(self.lengths)):
            return _level(best_score, self.scores[max(0, above - 1)])
        shorter, longer = self.lengths[above - 1 : above + 1]
        low, high = _level(best_score, self.scores[above - 1]), _level(best_score, self.scores[above])
        return low + (high - low) * log(length / shorter) / log(longer / shorter)


def _level(score: float, quantiles: Sequence[float]) -> float:
    if not 0 < score < 1:
        return float(score > 0)
    knots = (0.0, *quantiles, 1.0)
    above = bisect(knots, score)
    low, high = _LEVELS[above - 1], _LEVELS[above]
    return low + (high - low) * (score - knots[above - 1]) / (knots[above] - knots[above - 1])
