"""A search's question and answer."""

from dataclasses import dataclass

from nearkin_engine.records import Condition


@dataclass(slots=True)
class Query:
    """A text to match. With `stored_id` it is that document's own text, and the document is left out."""

    title: str = ""
    text: str = ""
    stored_id: str | None = None
    k: int = 10
    conditions: tuple[Condition, ...] = ()
    exclude_ids: tuple[str, ...] = ()
    min_score: float | None = None
    min_confidence: float | None = None
    exact: bool = False
    explain: bool = False
    collapse: bool = False


@dataclass(slots=True)
class Reasons:
    """Why a hit matched: its score split by channel, and the query's words by their part of the score."""

    channels: dict[str, float]
    words: dict[str, float]


@dataclass(slots=True)
class Hit:
    """`change` names the version that was scored. `duplicates` counts the hits collapsed into this one."""

    id: str
    change: int
    score: float
    cluster: int | None
    duplicates: int = 0
    reasons: Reasons | None = None


@dataclass(slots=True)
class Passage:
    """The part of a text that best matches a query; `marks` are the matching words' character spans in it."""

    text: str
    marks: list[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class Cluster:
    id: int
    label: str
    keywords: tuple[str, ...]
    size: int


@dataclass(frozen=True, slots=True)
class Topic(Cluster):
    """`id` is its rank. `typical` holds ids of documents that exist, most typical first."""

    typical: tuple[str, ...]
