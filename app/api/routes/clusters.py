"""The standing clusters."""

from typing import Annotated, Any

from fastapi import Body, Path, Response
from pydantic import BaseModel, ConfigDict, Field

from app import limits
from app.api import routing
from app.api.routing import COLLECTION, Live, Searchers, Writable, example, json_response
from app.search import clusters
from app.store import collections

router = routing.router("clusters")
ClusterId = Annotated[int, Path(openapi_examples=example(1))]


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
