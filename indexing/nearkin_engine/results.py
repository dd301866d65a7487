"""A search's question and answer."""

from dataclasses import dataclass
from typing import Literal

from nearkin_engine.records import Condition


@dataclass(slots=True)
class Query:
    """A text to match. With `stored_id` it is that document's own text, and the document is left out.

    `date` is in epoch seconds, and `half_life` in days. They and `mode` are read by `decisions.decider`.
    """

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
    collapse: bool | Literal["answer"] = False
    mode: Literal["related", "duplicate"] = "related"
    date: float | None = None
    half_life: float | None = None

    @property
    def excluded(self) -> tuple[str, ...]:
        return self.exclude_ids if self.stored_id is None else (*self.exclude_ids, self.stored_id)


@dataclass(slots=True)
class Reasons:
    """Why a hit matched: its score split by channel, and the query's words by their part of the score."""

    channels: dict[str, float]
    words: dict[str, float]


@dataclass(slots=True)
class Hit:
    """`change` names the version that was scored. `duplicate_ids` are the hits collapsed into this one."""

    id: str
    change: int
    score: float
    cluster: int | None
    language: str | None = None
    reasons: Reasons | None = None
    duplicate_ids: tuple[str, ...] = ()
    duplicate_probability: float | None = None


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


@dataclass(frozen=True, slots=True)
class PredictionReport:
    """How well a key is predicted. `documents` have the key, and the model knows `values` of its values.

    The rest is measured on `held_out` documents, and is None without any. `accuracy` is how often the likeliest value
    was right. From a probability of `threshold`, which `automatic_share` of them reached, 95% were right.
    `multiple` says that documents hold lists of values.
    """

    documents: int
    values: int = 0
    multiple: bool = False
    held_out: int = 0
    accuracy: float | None = None
    automatic_share: float | None = None
    threshold: float | None = None


@dataclass(frozen=True, slots=True)
class DuplicateReport:
    """Duplicate mode was fitted to `links` marked duplicates. For `found` of them, the original was in the top 3."""

    links: int
    found: float
