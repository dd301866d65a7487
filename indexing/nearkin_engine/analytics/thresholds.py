"""How alike two documents must be to report one event, read off the scores of a collection's unrelated pairs.

Most pairs of a random sample are unrelated, so the quartiles of their scores describe chance. The threshold is a
multiple of the upper quartile. docs/events.md gives the measurements behind the rule.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nearkin_engine.clusters.sampling import random_keys
from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.numeric.arrays import Floats, Ints
from nearkin_engine.search.graph import NeighbourSearch
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.search.subset import Subset
from nearkin_engine.vectors.vectors import Vectors

_SAMPLE, _BATCH = 1000, 5000
_FEW, _MANY = 8, 100
"""Fewer documents say nothing about chance. Up to many, they may all be one story."""
_DEFAULT = 0.25
_EXACT = 1000.0
"""An effort at which every row of a sample is scored."""


@dataclass(frozen=True)
class Thresholds:
    """A score for each of the model's languages, and the pretrained encoder's cosine for unrelated texts."""

    encoder: Encoder
    by_language: Floats
    background: float | None

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        """The sample comes from the build where there is one, so that writes do not move the thresholds."""
        encoder, sample = snapshot.model.encoder, _sample(snapshot)
        thresholds = np.full(encoder.language_count, _DEFAULT, np.float32)
        if sample is not None:
            languages = encoder.votes(sample)
            for language in np.unique(languages):
                part = sample.take(np.flatnonzero(languages == language))
                thresholds[language] = _threshold(part, encoder.known_features)
        return cls(encoder, thresholds, encoder.sentences.background if encoder.sentences else None)

    def languages_of(self, subset: Subset) -> Ints:
        if len(self.by_language) == 1:
            return np.zeros(len(subset), np.int64)
        batches = np.array_split(np.arange(len(subset)), 1 + len(subset) // _BATCH)
        return np.concatenate([self.encoder.votes(subset.take(batch).vectors) for batch in batches])


def _sample(snapshot: Snapshot) -> Vectors | None:
    subset = Subset.of(replace(snapshot, fresh=()) if snapshot.built else snapshot, most_fetched=_SAMPLE)
    return subset.take(np.argsort(random_keys(subset.changes, 0))[:_SAMPLE]).vectors if len(subset) else None


def _threshold(sample: Vectors, known_features: int) -> float:
    count = len(sample.dense)
    if count < _FEW:
        return _DEFAULT
    scores = NeighbourSearch(Subset.of_vectors(sample, known_features), _EXACT).graph(3 * count // 4).scores
    # Each document has its own quartiles: the upper is that of the typical one, and the lower that of nearly all.
    upper, lower = float(np.median(scores[:, count // 4 - 1])), float(np.quantile(scores[:, -1], 0.1))
    dense = float(((sample.dense * sample.scales[:, :1]) ** 2).sum(axis=1).mean())
    # What nearly all pairs share, such as a template, is taken off first.
    floor = min(max(lower, 0.0), 0.9) if count >= _MANY else 0.0
    # The dense channel has the longer tail, so the larger its share of a vector, the further out the threshold lies.
    above = np.clip((3.2 + 9 * dense) * (upper - floor) / (1 - floor), 0.13, 0.27 + 0.65 * dense)
    return float(floor + (1 - floor) * above)
