"""Stories and incidents."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from nearkin.schemas.clusters import Preview
from nearkin.schemas.common import Filter
from nearkin.schemas.listing import MAX_IDS, Paging
from nearkin.schemas.tables import Tabular

Moment = Annotated[str | None, Field(max_length=64)]
"""An ISO 8601 date or time, or a span back from now such as `7d`."""


class StoryScope(BaseModel):
    """The documents that are grouped."""

    model_config = ConfigDict(extra="forbid")

    since: Moment = Field(None, description="The period's start: a date, a time, or a span back from now such as `7d`.")
    until: Moment = Field(None, description="Its end, which is included.")
    filter: Filter = None


class StoriesRequest(StoryScope):
    order: Literal["size", "latest"] = Field("size", description="Largest first, or most recently active first.")
    limit: int | None = Field(None, ge=1, description="Most stories; by default, as many as fit in one response.")
    offset: int = Field(0, ge=0, description="How many stories to skip.")
    max_ids: int = Field(MAX_IDS, ge=0, le=MAX_IDS, description="Most ids for each story.")


class StoryMembersRequest(StoryScope, Paging):
    """The period and filter are those of the request that gave the story."""


class Story(BaseModel):
    id: str = Field(description="Kept as the story grows, and across rebuilds.")
    label: str = Field(description="The title of its most typical document, or the start of its text.")
    size: int
    first: str | None = Field(description="The earliest date among its documents; null if none has a date.")
    last: str | None = Field(description="The latest.")
    timeline: list[int] = Field(
        description="Its dated documents, counted in up to 24 equal slices of the time from `first` to `last`."
    )
    ids: list[str] = Field(description="Its documents, oldest first, up to `max_ids`.")


class Stories(Tabular):
    stories: list[Story]
    total: int = Field(description="How many stories there are, on all pages.")
    next_offset: int | None = Field(description="Pass it as `offset` for the next page; null on the last.")
    documents: int = Field(description="How many the period and the filter allow.")
    alone: int = Field(description="Those of them that are in no story.")
    build: str | None
    stale: bool


class IncidentsRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    at: Moment = Field(None, description="The end of the day to examine: a date, a time or a span such as `7d`.")


class IncidentMembersRequest(IncidentsRequest, Paging):
    """`at` is that of the response that gave the incident."""


class Incident(BaseModel):
    id: str = Field(description="Kept while the incident lasts.")
    label: str = Field(description="The title of its most typical document, or the start of its text.")
    size: int
    expected: float = Field(description="How many such documents the history predicts from `since` to `at`.")
    since: str = Field(description="The time of its first document.")
    last: str = Field(description="The time of its latest.")
    ids: list[str] = Field(description=f"Its documents, oldest first, up to {MAX_IDS:,}.")
    documents: list[Preview] = Field(description="The most typical documents, most typical first.")


class Incidents(Tabular):
    incidents: list[Incident] = Field(description="The most surprising first.")
    at: str = Field(description="The end of the day that was examined, in UTC.")
    documents: int = Field(description="How many documents that day has.")
    compared_with: int = Field(description="How many earlier documents the expectations come from.")
    enough_history: bool = Field(description="If false, incidents may be missed or mistaken, and `note` says why.")
    note: str | None = Field(description="Why there is too little history, as a sentence for people.")
    build: str | None
    stale: bool
