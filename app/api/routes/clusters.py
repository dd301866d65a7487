"""The standing clusters, a period's topics, and the map."""

from typing import Annotated, Any

from fastapi import Body, Path, Response
from pydantic import BaseModel, ConfigDict, Field

from app import limits
from app.api import routing
from app.api.routing import COLLECTION, Live, Searchers, Writable, example, json_response
from app.search import clusters, topics
from app.search import map as maps
from app.search.request import DocumentId
from app.search.topics import TopicsRequest
from app.store import collections

router = routing.router("clusters")
ClusterId = Annotated[int, Path(openapi_examples=example(1))]
_PERIOD = {"filter": {"date": {"gte": "2026-03-01"}}}


class Cluster(BaseModel):
    id: int = Field(description="Kept across rebuilds while the cluster has mostly the same members; never reused.")
    label: str
    keywords: list[str]
    size: int


class Clusters(BaseModel):
    clusters: list[Cluster]
    build: str | None


class Preview(BaseModel):
    id: str
    title: str | None
    snippet: str = Field(description="The start of the text.")
    answer: str | None
    date: str | None
    metadata: dict[str, Any]


class ClusterDetail(Cluster):
    documents: list[Preview] = Field(description="The most typical documents, most typical first.")


class Renaming(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: str | None = Field(
        min_length=1, max_length=limits.MAX_LABEL_LENGTH, description="Null returns to the build's own label."
    )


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


@router.get(f"{COLLECTION}/clusters", summary="List clusters", response_model=Clusters)
def list_clusters(live: Live) -> Response:
    """The active build's clusters, largest first, with sizes that count live changes. None before the first build."""
    return json_response({"clusters": clusters.listing(live), "build": live.build_id})


@router.get(f"{COLLECTION}/clusters/{{id}}", summary="Read a cluster", response_model=ClusterDetail)
def read_cluster(live: Live, id: ClusterId) -> Response:
    """One cluster with its typical documents."""
    return json_response(clusters.detail(live, id))


@router.patch(f"{COLLECTION}/clusters/{{id}}", summary="Rename a cluster", response_model=ClusterDetail)
def rename_cluster(
    collection: Writable,
    id: ClusterId,
    renaming: Annotated[Renaming, Body(openapi_examples=example({"label": "First-line support"}))],
    searchers: Searchers,
) -> Response:
    """The label lasts as long as the cluster's id, through rebuilds and rollbacks. Needs the write role."""
    clusters.rename(searchers.current(collection), id, renaming.label)
    return json_response(clusters.detail(searchers.current(collections.by_id(searchers.database, collection.id)), id))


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
