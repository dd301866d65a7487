"""Queries made from a collection's own documents, which need no labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearkin_engine.model.model import Model
from nearkin_engine.records import Record
from nearkin_engine.text.analyser import Text
from nearkin_engine.text.preparation import prepare
from nearkin_engine.vectors.vectors import Vectors

K = 10
"""Recall is measured among so many hits."""
_SHORT_WORDS = 12


@dataclass(frozen=True)
class Probe:
    """A query cut from the document with this id; `length` is in tokens."""

    id: str
    length: int
    vector: Vectors
    strength: float


def excerpt(text: Text, words: int, generator: np.random.Generator) -> Text:
    """A run of words from anywhere in a text."""
    all_words = " ".join(text).split()
    start = int(generator.integers(max(1, len(all_words) - words + 1)))
    return "", " ".join(all_words[start : start + words])


def probes_of(records: Sequence[Record], model: Model, words: int | None, seed: int) -> list[Probe]:
    """An excerpt of so many words from each document or, with None, its whole text."""
    generator = np.random.default_rng(seed)
    probes = []
    for record in records:
        text = record.title, record.text
        if words:
            text = excerpt(prepare(text, model.analyser.options), words, generator)
        query = model.read_query(text)
        if not query.vector.is_blank:
            probes.append(Probe(record.id, query.length, query.vector, query.strength))
    return probes


def long_and_short(sample: Sequence[Record], model: Model, count: int) -> list[Probe]:
    """So many whole texts, and so many excerpts of a typed question's length."""
    seed = model.analyser.options.seed
    return probes_of(sample[:count], model, None, seed) + probes_of(sample[-count:], model, _SHORT_WORDS, seed)
