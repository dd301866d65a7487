"""What the experiments ask of each method that they compare."""

from collections.abc import Sequence
from typing import Protocol

from indexing.arrays import Ints, Mask
from indexing.options import BuildOptions
from indexing.records import Record
from indexing.text.analyser import Text, prepare
from indexing.text.languages import detect_languages


class Representation(Protocol):
    """A model that has been trained on some documents."""

    def rank(self, queries: Sequence[Record], allowed: Mask, k: int) -> Ints:
        """(queries, k): the best of the allowed training documents by exact search, padded with -1."""

    def cluster(self, records: Sequence[Record], count: int, seed: int) -> Ints:
        """The cluster of each document, trained on or not, or -1 for none."""


def prepared(records: Sequence[Record], options: BuildOptions) -> list[Text]:
    return [prepare((record.title, record.text), options) for record in records]


def languages_of(texts: Sequence[Text], options: BuildOptions) -> tuple[list[str], Ints]:
    return detect_languages([f"{title} {body[:300]}" for title, body in texts], options.language)
