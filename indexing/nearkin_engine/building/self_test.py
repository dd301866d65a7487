"""Checks that a model still finds a document from a few of its words."""

from collections.abc import Sequence

import numpy as np

from nearkin_engine.building.probes import probes_of
from nearkin_engine.model.model import Model
from nearkin_engine.records import Record
from nearkin_engine.retrieval.local import LocalSegment

_DOCUMENTS = 200
_WORDS = 8
CLEARLY_WORSE = 0.2


def self_test(model: Model, sample: Sequence[Record]) -> float:
    """The mean reciprocal rank of a document for an excerpt of it, among a few hundred others.

    Two models are tested on the same few documents, so that a collection's growth does not count against it.
    """
    records = [Record(record.id, record.change, record.title, record.text[:3000]) for record in sample[:_DOCUMENTS]]
    segment = LocalSegment.of(model.encode(records).rows, model.encoder.known_features)
    ranks = []
    for probe in probes_of(records, model, _WORDS, 0):
        hits = segment.search(probe.vector, 10, (), ())
        ranks.append(next((1 / rank for rank, hit in enumerate(hits, 1) if hit.id == probe.id), 0.0))
    return round(float(np.sum(ranks)) / len(records), 4)
