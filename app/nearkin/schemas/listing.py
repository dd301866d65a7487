"""Paging through documents: those that a filter allows, or the members of a group."""

from pydantic import BaseModel, ConfigDict, Field

from nearkin import limits
from nearkin.schemas.common import Filter
from nearkin.schemas.documents import Page

MAX_IDS = 10_000
"""Most ids that a topic, story or incident lists. Its members can be paged through, however many they are."""


class Paging(BaseModel):
    model_config = ConfigDict(extra="forbid")

    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")
    limit: int = Field(100, ge=1, le=limits.MAX_PAGE, description="A page of long documents may be shorter.")


class ListingRequest(Paging):
    filter: Filter = None


class Listing(Page):
    total: int | None = Field(None, description="With a filter, how many documents it allows, on all pages.")
    stale: bool = Field(False, description="With a filter, whether some documents wait for a build and are left out.")


class Members(Page):
    total: int = Field(description="How many members there are, on all pages.")
