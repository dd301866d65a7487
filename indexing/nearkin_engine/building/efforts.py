"""Finds how deeply a local index must be searched to reach the recall target."""

from collections.abc import Callable, Sequence

from nearkin_engine.building.probes import K, Probe, long_and_short
from nearkin_engine.model.model import Model
from nearkin_engine.numeric.parallel import map_ahead
from nearkin_engine.records import Record
from nearkin_engine.results import Hit
from nearkin_engine.retrieval.local import Efforts, LocalSegment, is_short
from nearkin_engine.retrieval.recall import missed, recall

_PROBES = 400
_FEWEST_PROBES = 30


def recall_target(given: float | None, documents: int) -> float:
    """Small collections can afford nearly exact answers."""
    return given or (0.998 if documents <= 10_000 else 0.99)


def calibrate_efforts(
    segment: LocalSegment, model: Model, sample: Sequence[Record], target: float, progress: Callable[[float], None]
) -> tuple[Efforts, float]:
    """The least efforts that reach `target` recall@10, and the recall that they reach on these documents."""
    probes = long_and_short(sample, model, _PROBES)
    # Later queries are not these, and a few hundred give only an estimate, so the aim leaves a margin for chance.
    aim = target + (1 - target) * 0.4
    groups = [[probe for probe in probes if is_short(probe.vector) == short] for short in (True, False)]
    # Texts all of one kind leave too few probes of the other, and then both share one depth.
    if min(map(len, groups)) < _FEWEST_PROBES:
        effort, reached = _least_effort(segment, probes, aim)
        return Efforts(short=effort, long=effort), reached
    short, short_recall = _least_effort(segment, groups[0], aim)
    progress(0.5)
    long, long_recall = _least_effort(segment, groups[1], aim)
    return Efforts(short=short, long=long), (short_recall + long_recall) / 2


def _least_effort(segment: LocalSegment, probes: list[Probe], aim: float) -> tuple[float, float]:
    def hits(probe: Probe, effort: float | None) -> list[Hit]:
        top = segment.top(probe.vector, K, segment.select(()), segment.positions_of([probe.id]), effort)
        return segment.rows.hits(*top)

    exact = list(map_ahead(lambda probe: hits(probe, None), probes))
    served: list[list[Hit]] = [[] for _ in probes]
    effort = 1.0
    while True:
        # More effort finds what less did, so only the probes that have missed a hit are asked again.
        served = [
            hits(probe, effort) if missed(found, truth) else found
            for probe, found, truth in zip(probes, served, exact, strict=True)
        ]
        if (reached := recall(served, exact)) >= aim or effort > len(segment.rows):
            return round(effort, 2), reached
        effort *= 1.25
