"""Calibrates a build's confidence on its own documents."""

from collections.abc import Sequence
from itertools import starmap

import numpy as np

from nearkin_engine.building.probes import probes_of
from nearkin_engine.encoders.profile import shortness_of
from nearkin_engine.model.confidence import Confidence, evidence, scale_of
from nearkin_engine.model.model import Model
from nearkin_engine.records import Record
from nearkin_engine.segments.segment import Segment

_NEAR_COPY = 0.97
_FEWEST_PROBES = 30


def calibrate_confidence(segment: Segment, model: Model, sample: Sequence[Record]) -> Confidence:
    """Short queries score lower than long ones against the same documents, so each length is measured apart.

    A document's copies are passed over: they say nothing about what a new text can expect to find.
    """
    seed = model.analyser.options.seed
    groups = [probes_of(sample[:300], model, None, seed)]
    usual = float(np.median([probe.length for probe in groups[0]] or [0]))
    groups[:0] = [probes_of(sample[:200], model, words, seed) for words in (2, 6, 20, 80) if 2 * words <= usual]
    documents, shortness = segment.count(()), shortness_of(model.encoder.median_words)
    uses_strength = bool(len(model.encoder.table))
    scales: dict[int, list[float]] = {}
    for probes in groups:
        found = [
            (next((hit.score for hit in hits if hit.score < _NEAR_COPY), 0.0), probe.strength if uses_strength else 1)
            for probe in probes
            if not (hits := segment.search(probe.vector, 5, (), [probe.id])) or hits[-1].score < _NEAR_COPY
        ]
        if found and (uses_strength or len(found) >= _FEWEST_PROBES):
            scale = scale_of([score for score, _ in found], list(starmap(evidence, found)), documents, shortness)
            scales.setdefault(max(1, int(np.median([probe.length for probe in probes]))), scale)
    if not scales:
        return Confidence()
    lengths = sorted(scales)
    return Confidence(lengths=lengths, scores=[scales[length] for length in lengths], uses_strength=uses_strength)
