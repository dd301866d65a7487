"""What search asks of a segment."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Protocol, Self

from nearkin_engine.records import Condition
from nearkin_engine.results import Hit
from nearkin_engine.segments.rows import Rows
from nearkin_engine.vectors.vectors import Vectors

Conditions = tuple[Condition, ...]


class Segment(Protocol):
    """An unchanging set of encoded documents."""

    def search(self, query: Vectors, k: int, conditions: Conditions, excluded: Sequence[str]) -> list[Hit]:
        """The best `k` documents that match the one row of `query` and meet the conditions, best first.

        A document matches if its score is positive or it shares a feature with the query.
        """

    def count(self, conditions: Conditions) -> int: ...

    def holds(self, feature: int) -> bool:
        """Whether a document here has the feature."""

    def blocks(self, conditions: Conditions) -> Iterator[Rows]:
        """The documents that meet the conditions, some thousands at a time."""

    def find(self, ids: Collection[str]) -> Rows:
        """Those of the documents that are here, in any order."""

    def without(self, ids: Collection[str]) -> Self:
        """A view that hides these documents."""


def best_hits(hits: Iterable[Hit], k: int) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.id))[:k]
