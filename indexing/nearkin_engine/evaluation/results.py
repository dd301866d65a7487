"""What the experiments find. These are the JSON that the commands print and the report reads back."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Method = Literal["nearkin", "tfidf", "lsa", "dbow", "dm"]
Metric = Literal["ndcg", "ap", "precision", "mcc"]
TrainOn = Literal["split", "collection", "sample"]
Setting = int | float | str | None


class _Finding(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Estimate(_Finding):
    """A mean and its 95% confidence interval."""

    mean: float
    low: float | None
    high: float | None


class Basis(_Finding):
    """`relevance` says what counted as a right answer: the same label, or the rest of the query's own document."""

    relevance: Literal["labels", "pairs"]
    label_field: str | None
    collection_documents: int
    documents: int
    labelled: int
    queries: int
    k: int
    seed: int


class RankingScores(_Finding):
    method: Method
    precision: Estimate
    ap: Estimate
    ndcg: Estimate


class ClusteringScores(_Finding):
    """Over `repeats` samples, each of `documents` documents spread evenly over `categories` labels."""

    method: Method
    documents: int
    categories: int
    repeats: int
    f1: Estimate
    mcc: Estimate


class ClusterRow(_Finding):
    """`size` counts labelled documents, and `counts` splits them by the table's categories."""

    label: str
    keywords: list[str]
    size: int
    counts: list[int]


class ClusterTable(_Finding):
    """All labelled documents, clustered afresh with the collection's settings. Only the largest labels are listed."""

    categories: list[str]
    clusters: list[ClusterRow]
    f1: float
    mcc: float


class Evaluation(Basis):
    train_on: TrainOn
    ranking: list[RankingScores]
    clustering: list[ClusteringScores]
    table: ClusterTable | None
    seconds: float


class Trial(_Finding):
    """`settings` are those that differ from the collection's. `scores` has no `mcc` without labels."""

    settings: dict[str, Setting]
    scores: dict[Metric, float]


class Curve(_Finding):
    """For each value of one setting, the best validation score among the trials that varied it."""

    setting: str
    values: list[Setting]
    scores: list[float]


class Tuning(Basis):
    """`trials` are scored on the validation split, and the first has the collection's settings.

    `current` and `winner` are scored on the test split, and `gain` is their difference in `metric`. `options` are the
    build options that make the winner.
    """

    metric: Metric
    validation_queries: int
    trials: list[Trial]
    curves: list[Curve]
    current: Trial
    winner: Trial
    gain: Estimate
    options: dict[str, bool | Setting]
    seconds: float
