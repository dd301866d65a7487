"""A period's topics, and the map."""

from typing import Annotated

from fastapi import Body, Response
from pydantic import BaseModel, ConfigDict, Field

from app import limits
from app.api import routing
from app.api.routes.clusters import Preview
from app.api.routing import COLLECTION, Live, example, json_response
from app.search import map as maps
from app.search import topics
from app.search.request import DocumentId
from app.search.topics import TopicsRequest

router = routing.router("topics and map")


class Topic(BaseModel):
    rank: int = Field(description="1 is the largest. It is no cluster id, and means nothing to another request.")
    label: str
    keywords: list[str]
    size: int
    documents: list[Preview] = Field(description="The most typical documents, most typical first.")


class GrowingCluster(BaseModel):
    id: int
    label: str
    size: int = Field(description="Its documents among those that the filter allows.")
    expected: float = Field(description="How many it would have at its usual share.")


class Topics(BaseModel):
    topics: list[Topic]
    documents: int = Field(description="How many the filter allows.")
    unplaced: int = Field(description="Those of them that share no word with the rest, and are in no topic.")
    growing: list[GrowingCluster] = Field(description="Standing clusters above their usual share, furthest first.")
    compared_with: int = Field(
        description="How many documents the usual shares come from: those before the filter's first date, or, "
        "if it has none, those that it leaves out."
    )
    build: str | None
    stale: bool


class Point(BaseModel):
    id: str
    title: str = Field(description="The start of the title, or else of the text.")
    cluster: int | None
    x: float = Field(ge=0, le=1)
    y: float = Field(ge=0, le=1)


class Places(BaseModel):
    build: str | None
    points: list[Point]


class Map(Places):
    documents: int = Field(description="How many the collection has, of which the points may be a sample.")


class PlacesRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ids: list[DocumentId] = Field(max_length=limits.MAX_K)


_PERIOD = {"filter": {"date": {"gte": "2026-03-01"}}}


@router.post(f"{COLLECTION}/topics", summary="Find a period's topics", response_model=Topics)
def find_topics(
    live: Live, request: Annotated[TopicsRequest | None, Body(openapi_examples=example(_PERIOD))] = None
) -> Response:
    """Clusters the documents that the filter allows afresh, and says which standing clusters grew among them."""
    return json_response(topics.answer(live, request or TopicsRequest()))


@router.get(f"{COLLECTION}/map", summary="Read the map", response_model=Map)
def read_map(live: Live) -> Response:
    """A t-SNE map of the collection, or of a sample of a large one. A build's first request takes some seconds."""
    return json_response(maps.overview(live))


@router.post(f"{COLLECTION}/map/places", summary="Place documents on the map", response_model=Places)
def place_on_map(
    live: Live, request: Annotated[PlacesRequest, Body(openapi_examples=example({"ids": ["T-1042"]}))]
) -> Response:
    """Any stored documents, in the order given, among their nearest sampled neighbours. Unknown ids are left out."""
    return json_response(maps.places(live, request.ids))
