"""What the experiments ask of each method that they compare."""

from collections.abc import Sequence
from typing import Protocol

from nearkin_engine.numeric.arrays import Ints, Mask
from nearkin_engine.records import Record


class Representation(Protocol):
    """A model that has been trained on some documents."""

    def rank(self, queries: Sequence[Record], allowed: Mask, k: int) -> Ints:
        """(queries, k): the best of the allowed training documents by exact search, padded with -1."""

    def cluster(self, records: Sequence[Record], count: int, seed: int) -> Ints:
        """The cluster of each document, trained on or not, or -1 for none."""
