"""Similar documents. Short requests are answered by `nearkin.api.fast_path` before they get here."""

import time
from typing import Annotated

from fastapi import Body, Response

from nearkin.api import routing
from nearkin.api.routing import COLLECTION, Live, example, json_response
from nearkin.operations import similar
from nearkin.schemas.similar import BatchRequest, BatchResponse, SimilarRequest, SimilarResponse

router = routing.router("search")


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
    return json_response(similar.answer_batch(live, batch.queries))
