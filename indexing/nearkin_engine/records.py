"""What the engine is given: documents, their changes, and conditions on their fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Value = str | float
"""A field's value. Words compare by equality and numbers by order; a time is a number."""

DATE_FIELD, ANSWER_FIELD, METADATA_PREFIX = "date", "answer", "metadata."

DAYS = 1e12
"""A time is its epoch seconds. A bare date is DAYS plus its ordinal, so that a filter can treat it as a whole day."""

CLUSTER_FIELD = "cluster"
LANGUAGE_FIELD = "detected_language"
"""The two fields that the engine fills itself: the document's cluster id, and its language's two-letter code."""


@dataclass(frozen=True, slots=True)
class Record:
    """One version of a document. No two versions in a collection share a `change` number."""

    id: str
    change: int
    title: str
    text: str
    fields: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    answer: str = ""


@dataclass(frozen=True, slots=True)
class Deletion:
    """The end of a document."""

    id: str
    change: int


@dataclass(frozen=True, slots=True)
class Condition:
    """Holds when any value of the field is among `words` or within one of the closed `ranges`.

    With `any_value`, having a value is enough. `negated` inverts the result.
    """

    field: str
    words: tuple[str, ...] = ()
    ranges: tuple[tuple[float, float], ...] = ()
    any_value: bool = False
    negated: bool = False


def in_cluster(id: int) -> Condition:
    return Condition(CLUSTER_FIELD, ranges=((id, id),))


class Corpus(Protocol):
    """A collection's documents as of one change. Writes may go on meanwhile."""

    @property
    def change(self) -> int:
        """The last change that the corpus includes."""

    def numbers(self) -> NDArray[np.int64]:
        """The change numbers, ascending and at most `change`, of the documents that exist."""

    def read(self, numbers: Sequence[int]) -> list[Record]:
        """The documents with these ascending change numbers, in order, less those since replaced or deleted."""
