"""A `similar` request and its result."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SkipValidation, model_validator

from nearkin import limits
from nearkin.documents import dates
from nearkin.documents.document import MAX_TEXT_LENGTH
from nearkin.schemas.common import DocumentId, Filter, Problem
from nearkin.schemas.tables import Tabular

MAX_PREDICTED_KEYS = 16


def _iso_date(value: str) -> str:
    if dates.parse(value) is None:
        raise ValueError("give an ISO 8601 date or time, such as 2026-03-01 or 2026-03-01T09:30:00Z")
    return value


class SimilarRequest(BaseModel):
    """Give `text` and/or `title`, or else `id`."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    text: str | None = Field(None, max_length=MAX_TEXT_LENGTH, description="The text to match.")
    title: str | None = Field(None, max_length=MAX_TEXT_LENGTH, description="Its title or subject.")
    id: DocumentId | None = Field(None, description="A stored document to match, which is left out of its own hits.")
    k: int = Field(10, ge=0, le=limits.MAX_K, description="Most hits; 0 asks for the cluster and predictions alone.")
    filter: Filter = None
    exclude_ids: tuple[DocumentId, ...] = Field(
        (), max_length=limits.MAX_DOCUMENTS, description="Documents to leave out."
    )
    min_score: float | None = Field(None, ge=-1, le=1, description="Leave out hits that score less.")
    min_confidence: float | None = Field(None, ge=0, le=1, description="Give no hits if `confidence` is less.")
    exact: bool = Field(False, description="Rank every document with scikit-learn, as `nearkin verify` does. Slow.")
    explain: bool = Field(False, description="Say why each hit matched, and mark its snippet.")
    collapse: bool | Literal["answer"] = Field(
        False, description='Fold near-identical hits into one. With "answer", also those that have the same answer.'
    )
    predict: list[str] = Field(
        default_factory=list, max_length=MAX_PREDICTED_KEYS, description="Metadata keys whose value to predict."
    )
    mode: Literal["related", "duplicate"] = Field(
        "related", description="Rank for the same subject, or for the very same problem or event."
    )
    date: Annotated[str, AfterValidator(_iso_date)] | None = Field(
        None, description="When the query was written. By default, the stored document's date, or now."
    )
    half_life: float | None = Field(
        None, gt=0, le=1e6, description="Prefer hits near `date`: this many days away, half of the preference is gone."
    )

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        has_words = bool((self.text and not self.text.isspace()) or (self.title and not self.title.isspace()))
        if has_words and self.id is not None:
            raise ValueError("give a text or a title, or else an id, but not both")
        if not has_words and self.id is None:
            raise ValueError("the query is empty; give a text, a title or an id")
        return self


class ClusterName(BaseModel):
    id: int
    label: str


class QueryCluster(ClusterName):
    keywords: list[str]


class HitExplanation(BaseModel):
    channels: dict[str, float] = Field(description="Each channel's share of the score.")
    words: dict[str, float] = Field(description="The query's words that carried the match, with their parts.")
    marks: list[tuple[int, int]] = Field(description="Spans of the matching words in `snippet`, in code points.")


class Hit(BaseModel):
    id: str
    score: float = Field(description="At most 1. It depends only on the query, the document and the build.")
    title: str | None
    snippet: str = Field(description="The passage that matches best, as plain text.")
    answer: str | None
    date: str | None
    metadata: dict[str, Any]
    cluster: ClusterName | None
    language: str | None = Field(None, description="The document's language, as a two-letter code, if it is known.")
    duplicates: int | None = Field(None, description="With `collapse`: how many hits this one hides.")
    duplicate_ids: list[str] | None = Field(None, description="With `collapse`: the ids of the hits that it hides.")
    duplicate_probability: float | None = Field(
        None, description="In `duplicate` mode: the probability that it reports the very same problem or event."
    )
    explain: HitExplanation | None = Field(None, description="With `explain`.")


class QueryExplanation(BaseModel):
    unknown_words: list[str] = Field(description="Words of the query that the collection lacks.")
    corrections: dict[str, str] = Field(description="Words taken for typos, and what was searched beside them.")
    matched: list[tuple[int, int]] = Field(
        default_factory=list, description="The spans of the query's `text` that were searched for, in code points."
    )


class Prediction(BaseModel):
    value: str | int | float | bool
    probability: float = Field(description="From 0 to 1. For a key that holds lists, that the list has this value.")


class SimilarResponse(Tabular):
    hits: list[Hit]
    cluster: QueryCluster | None = Field(description="Null before the first build, or if nothing is shared.")
    confidence: float = Field(description="From 0 to 1: whether anything allowed is really like the query.")
    build: str | None = Field(description="The build that answered; null before the first.")
    stale: bool = Field(description="True if so many changes are pending that the latest wait for a build.")
    predictions: dict[str, list[Prediction]] | None = Field(
        None, description="With `predict`: each key's likeliest values, the likeliest first."
    )
    explain: QueryExplanation | None = Field(None, description="With `explain`.")
    took_ms: float


class BatchRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # Each query is validated by itself, so that a bad one fails alone.
    queries: list[SkipValidation[SimilarRequest]] = Field(max_length=limits.MAX_BATCH_QUERIES)


class FailedQuery(BaseModel):
    error: Problem


class BatchResponse(BaseModel):
    results: list[SimilarResponse | FailedQuery]
