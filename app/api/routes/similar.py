"""Similar documents. Short requests are answered by `app.api.lane` before they get here."""

import time
from typing import Annotated, Any

from fastapi import Body, Response
from pydantic import BaseModel, ConfigDict, Field, SkipValidation, ValidationError

from app import limits
from app.api import problems, routing
from app.api.problems import Problem
from app.api.routing import COLLECTION, Live, example, json_response
from app.errors import ServiceError, UsageError, invalid
from app.search import similar
from app.search.request import SimilarRequest

router = routing.router("search")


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
    duplicates: int | None = Field(None, description="With `collapse`: how many near-identical hits this one hides.")
    explain: HitExplanation | None = Field(None, description="With `explain`.")


class QueryExplanation(BaseModel):
    unknown_words: list[str] = Field(description="Words of the query that the collection lacks.")
    corrections: dict[str, str] = Field(description="Words taken for typos, and what was searched beside them.")


class SimilarResponse(BaseModel):
    hits: list[Hit]
    cluster: QueryCluster | None = Field(description="Null before the first build, or if nothing is shared.")
    confidence: float = Field(description="From 0 to 1: whether anything allowed is really like the query.")
    build: str | None = Field(description="The build that answered; null before the first.")
    stale: bool = Field(description="True if so many changes are pending that the latest wait for a build.")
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


_QUERY = {"text": "The VPN connection keeps dropping", "k": 3}


@router.post(f"{COLLECTION}/similar", summary="Find similar documents", response_model=SimilarResponse)
def find_similar(live: Live, request: Annotated[SimilarRequest, Body(openapi_examples=example(_QUERY))]) -> Response:
    """The documents most like a text or a stored document, and its cluster. Every acknowledged write is seen."""
    return json_response(similar.answer(live, request, time.perf_counter()))


@router.post(f"{COLLECTION}/similar/batch", summary="Run many queries", response_model=BatchResponse)
def find_similar_in_batch(
    live: Live,
    batch: Annotated[BatchRequest, Body(openapi_examples=example({"queries": [_QUERY, {"title": "Забыл пароль"}]}))],
) -> Response:
    """Results come in order, from one build. A query that fails gives `{"error": problem}` in its place."""
    requests = [_validated(query) for query in batch.queries]
    hits = sum(request.k for request in requests if isinstance(request, SimilarRequest))
    if hits > limits.MAX_BATCH_HITS:
        raise UsageError(f"The batch asks for {hits:,} hits, and the limit is {limits.MAX_BATCH_HITS:,}. Split it.")
    results = []
    for request in requests:
        try:
            if isinstance(request, UsageError):
                raise request
            results.append(similar.answer(live, request, time.perf_counter()))
        except ServiceError as error:
            results.append({"error": problems.problem_of(error)})
    return json_response({"results": results})


def _validated(query: object) -> SimilarRequest | UsageError:
    try:
        return SimilarRequest.model_validate(query)
    except ValidationError as error:
        return invalid(error.errors())
