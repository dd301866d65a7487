"""How alike two documents must be to report one event, read off the scores of a collection's unrelated pairs."""

from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from nearkin_engine.clusters.sampling import random_keys, sample_rows
from nearkin_engine.numeric.arrays import Array, Floats, Ints
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.search.graph import NeighbourSearch
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.search.subset import Subset
from nearkin_engine.vectors.vectors import Vectors

_SAMPLE = 1000
_EXACT = 1000.0
"""An effort at which every row of a sample is scored."""


@dataclass(frozen=True)
class Thresholds:
    """`by_language` has a score for each of the model's languages."""

    by_language: Floats
    background: float | None = None
    """With a pretrained encoder, its cosine for unrelated texts."""

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        """The sample comes from the build where there is one, so that writes do not move the thresholds."""
        encoder = snapshot.model.encoder
        sample = _sample(snapshot)
        if sample is None:
            return cls(np.full(encoder.language_count, 0.25, np.float32))
        languages = languages_of(sample, encoder.language_count)
        parts = (sample.take(np.flatnonzero(languages == language)) for language in range(encoder.language_count))
        by_language = np.array([_threshold(part, encoder.known_features) for part in parts], np.float32)
        return cls(by_language, encoder.sentences.background if encoder.sentences else None)


def languages_of(vectors: Vectors, count: int) -> Ints:
    """Which of `count` blocks of dense dimensions each row uses; the first if it uses none."""
    if count == 1:
        return np.zeros(len(vectors.dense), np.int64)
    return np.asarray(
        vectors.dense.reshape(len(vectors.dense), count, vectors.dense.shape[1] // count).any(axis=2).argmax(axis=1)
    )


def _sample(snapshot: Snapshot) -> Vectors | None:
    parts = []
    for segment in [snapshot.built] if snapshot.built else snapshot.fresh:
        if isinstance(segment, LocalSegment):
            rows = segment.select(()).rows()
            parts.append(segment.rows.take(rows[np.argsort(random_keys(segment.rows.changes[rows], 0))[:_SAMPLE]]))
        else:
            # Qdrant gives its points in the order of their hashed ids, so the first are a random sample.
            parts += islice(segment.blocks(()), 1)
    sample = sample_rows(parts, _SAMPLE, 0)
    return sample.vectors if sample else None


def _energy(part: Array, scales: Array) -> float:
    return float(((part * scales[:, None]) ** 2).sum(axis=1).mean())


def _threshold(sample: Vectors, known_features: int) -> float:
    count = len(sample.dense)
    if count < 8:
        return 0.25
    dense = _energy(sample.dense, sample.scales[:, 0])
    scores = NeighbourSearch(Subset.of_vectors(sample, known_features), _EXACT).graph(count // 4).scores
    background = float(np.median(scores[:, -1]))
    return min(0.27 + 0.65 * dense, max(0.13, (3.2 + 9 * dense) * background))
