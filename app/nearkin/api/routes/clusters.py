"""The collection's clusters, a period's topics, and the map."""

from typing import Annotated

from fastapi import Body, Path, Response

from nearkin.api import routing
from nearkin.api.routing import COLLECTION, Live, Searchers, Writable, example, json_response
from nearkin.operations import clusters, topics
from nearkin.operations import map as maps
from nearkin.schemas.clusters import ClusterDetail, Clusters, Renaming
from nearkin.schemas.listing import Members
from nearkin.schemas.map import Map, Places, PlacesRequest
from nearkin.schemas.topics import TopicMembersRequest, Topics, TopicsRequest
from nearkin.store import collections

router = routing.router("clusters")
ClusterId = Annotated[int, Path(openapi_examples=example(1))]
_PERIOD = {"filter": {"date": {"gte": "2026-03-01"}}}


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
    """Clusters the documents that the filter allows afresh, and says which clusters grew among them."""
    return json_response(topics.answer(live, request or TopicsRequest()))


@router.post(f"{COLLECTION}/topics/{{rank}}/members", summary="List a topic's documents", response_model=Members)
def list_topic_members(
    live: Live,
    rank: Annotated[int, Path(openapi_examples=example(1))],
    request: Annotated[TopicMembersRequest | None, Body(openapi_examples=example(_PERIOD))] = None,
) -> Response:
    """In the order of their ids. Pass the filter, number of topics and seed that gave the topic."""
    return json_response(topics.members(live, rank, request or TopicMembersRequest()))


@router.get(f"{COLLECTION}/map", summary="Read the map", response_model=Map)
def read_map(live: Live) -> Response:
    """A t-SNE map of the collection, or of a sample of a large one. A build's first request draws it."""
    return json_response(maps.overview(live))


@router.post(f"{COLLECTION}/map/places", summary="Place documents on the map", response_model=Places)
def place_on_map(
    live: Live, request: Annotated[PlacesRequest, Body(openapi_examples=example({"ids": ["T-1042"]}))]
) -> Response:
    """Any stored documents, in the order given, among their nearest sampled neighbours. Unknown ids are left out."""
    return json_response(maps.places(live, request.ids))
