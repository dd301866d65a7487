"""Stories and incidents."""

from typing import Annotated

from fastapi import Body, Path, Query, Response

from nearkin.api import routing
from nearkin.api.routing import COLLECTION, Live, example, json_response
from nearkin.operations import incidents, stories
from nearkin.schemas.events import (
    IncidentMembersRequest,
    Incidents,
    IncidentsRequest,
    Stories,
    StoriesRequest,
    StoryMembersRequest,
)
from nearkin.schemas.listing import Members

router = routing.router("events")
_WEEK = example({"since": "7d", "limit": 10})


@router.post(f"{COLLECTION}/stories", summary="Find stories", response_model=Stories)
def find_stories(
    live: Live, request: Annotated[StoriesRequest | None, Body(openapi_examples=_WEEK)] = None
) -> Response:
    """Groups documents by the event that they report. With no period, all documents are grouped, dated or not."""
    return json_response(stories.answer(live, request or StoriesRequest()))


@router.post(f"{COLLECTION}/stories/{{id}}/members", summary="List a story's documents", response_model=Members)
def list_story_members(
    live: Live,
    id: Annotated[str, Path(description="A story's id.", openapi_examples=example("s6ff43415f624f4"))],
    request: Annotated[StoryMembersRequest | None, Body(openapi_examples=_WEEK)] = None,
) -> Response:
    """Oldest first. Pass the period and the filter that gave the story."""
    return json_response(stories.members(live, id, request or StoryMembersRequest()))


@router.get(f"{COLLECTION}/incidents", summary="Find incidents", response_model=Incidents)
def find_incidents(live: Live, request: Annotated[IncidentsRequest, Query()]) -> Response:
    """The subjects that are far more frequent in the day up to `at` (by default, now) than their history predicts."""
    return json_response(incidents.answer(live, request))


@router.get(f"{COLLECTION}/incidents/{{id}}/members", summary="List an incident's documents", response_model=Members)
def list_incident_members(
    live: Live,
    id: Annotated[str, Path(description="An incident's id.", openapi_examples=example("i7a09e41f853b20"))],
    request: Annotated[IncidentMembersRequest, Query()],
) -> Response:
    """Oldest first. Pass the `at` of the response that gave the incident."""
    return json_response(incidents.members(live, id, request))
