"""Calibrates a build on its own documents: the search depth, and the confidence."""

from collections.abc import Callable, Sequence
from itertools import starmap

import numpy as np

from nearkin_engine.building.probes import K, Probe, long_and_short, probes_of
from nearkin_engine.encoders.profile import shortness_of
from nearkin_engine.model.confidence import Confidence, evidence, scale_of
from nearkin_engine.model.model import Model
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.numeric.parallel import map_ahead
from nearkin_engine.records import Record
from nearkin_engine.retrieval.local import Efforts, LocalSegment, is_short
from nearkin_engine.segments.segment import Segment

_PROBES = 300
_NEAR_COPY = 0.97
_FEWEST_PROBES = 30


def recall_target(given: float | None, documents: int) -> float:
    """Small collections can afford nearly exact answers."""
    return given or (0.998 if documents <= 10_000 else 0.98)


def calibrate_efforts(
    segment: LocalSegment, model: Model, sample: Sequence[Record], target: float, progress: Callable[[float], None]
) -> tuple[Efforts, float]:
    """The least efforts that reach `target` recall@10, and the recall that they reach."""
    probes = long_and_short(sample, model, _PROBES)
    efforts, recalls = [], []
    for short in (True, False):
        group = [probe for probe in probes if is_short(probe.vector) == short]
        # Whole texts are what `verify` asks, with other documents than these, so they get a margin for chance.
        aim = target if short else target + (1 - target) / 4
        effort, recall = _least_effort(segment, group if len(group) >= _FEWEST_PROBES else probes, aim)
        efforts.append(effort)
        recalls.append(recall)
        progress(len(efforts) / 2)
    return Efforts(short=efforts[0], long=efforts[1]), float(np.mean(recalls))


def _least_effort(segment: LocalSegment, probes: list[Probe], target: float) -> tuple[float, float]:
    def scores(probe: Probe, effort: float | None) -> Ints:
        return segment.top(probe.vector, K, segment.select(()), segment.positions_of([probe.id]), effort)[1]

    truths = list(map_ahead(lambda probe: scores(probe, None), probes))
    wanted = sum(map(len, truths))
    effort = 1.0
    while True:
        found = sum(
            int((scores(p, effort) >= truth[-1]).sum()) for p, truth in zip(probes, truths, strict=True) if len(truth)
        )
        if found >= target * wanted or effort > len(segment.rows):
            return round(effort, 2), found / wanted if wanted else 1.0
        effort *= 1.25 if 1 - found / wanted < 3 * (1 - target) else 2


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
