"""Reads a corpus in batches of bounded size, and draws samples from it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.records import Corpus, Record

TRAINING_WORDS = 11_000_000
SHORTEST_CUT = 40_000
"""A sampled text with fewer characters is whole."""
_TRAINING_DOCUMENTS = 100_000
_BATCH_CHARACTERS = 2_000_000
_LARGEST_BATCH = 2000
_MOST_SHUFFLED = 2_000_000


def batches(corpus: Corpus, numbers: Ints, largest: int = _LARGEST_BATCH) -> Iterator[list[Record]]:
    """The documents with these change numbers. Each batch's size follows the length of the texts before it."""
    start, size = 0, 16
    while start < len(numbers):
        wanted = np.sort(numbers[start : start + size])
        start += size
        if records := corpus.read(wanted.tolist()):
            characters = sum(len(record.text) + 1 for record in records)
            size = max(1, min(largest, 4 * size, _BATCH_CHARACTERS * len(records) // characters))
            yield records


def draw(corpus: Corpus, numbers: Ints, seed: int, documents: int = _TRAINING_DOCUMENTS) -> list[Record]:
    """A sample in random order, of up to TRAINING_WORDS words.

    Very long texts are cut short, as far as it takes for a few books not to crowd out the rest.
    """
    generator = np.random.default_rng(seed)
    longest = max(SHORTEST_CUT, 7 * TRAINING_WORDS // max(1, len(numbers)))
    sample: list[Record] = []
    words = 0
    if len(numbers) > _MOST_SHUFFLED:
        numbers = generator.choice(numbers, documents, replace=False)
    for records in batches(corpus, generator.permutation(numbers)[:documents]):
        for record in records:
            sample.append(record if len(record.text) <= longest else replace(record, text=record.text[:longest]))
            words += sample[-1].text.count(" ") + record.title.count(" ") + 1
        if words >= TRAINING_WORDS:
            break
    return [sample[row] for row in generator.permutation(len(sample))]
