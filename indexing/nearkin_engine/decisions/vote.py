"""Predicts a field from the nearest documents that have it, where no trained model can."""

from collections.abc import Sequence

from nearkin_engine.records import Value

VOTERS = 15
_SHARPNESS = 7
_DOUBT = 0.08
"""The weight of a voter for none of the values. The nearest document has weight 1."""


def vote(scores: Sequence[float], labels: Sequence[Sequence[Value]]) -> dict[Value, float]:
    """For each label, the weighted share of the documents that have it. `scores` descend."""
    if not scores or scores[0] <= 0:
        return {}
    weights = [(max(0.0, score) / scores[0]) ** _SHARPNESS for score in scores]
    total = _DOUBT + sum(weights)
    shares: dict[Value, float] = {}
    for weight, own in zip(weights, labels, strict=True):
        for label in own:
            shares[label] = shares.get(label, 0.0) + weight / total
    return shares
