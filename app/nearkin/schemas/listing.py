"""Paging through documents: those that a filter allows, or the members of a group."""

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json

from nearkin import limits
from nearkin.errors import UsageError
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


class ListingQuery(Paging):
    """The same request in an address, where the filter is JSON text."""

    model_config = ConfigDict(extra="ignore")

    filter: str | None = Field(None, description='A filter as JSON, such as `{"cluster": 3}`.')

    def parsed(self) -> ListingRequest:
        try:
            allowed = from_json(self.filter or "null", allow_inf_nan=False)
        except ValueError as error:
            raise UsageError(f"filter: it is not valid JSON: {error}.", "invalid_filter") from None
        if not isinstance(allowed, dict | None):
            raise UsageError('filter: give a JSON object, such as {"cluster": 3}.', "invalid_filter")
        return ListingRequest(cursor=self.cursor, limit=self.limit, filter=allowed)


class Listing(Page):
    total: int | None = Field(None, description="With a filter, how many documents it allows, on all pages.")
    stale: bool = Field(False, description="With a filter, whether some documents wait for a build and are left out.")


class Members(Page):
    total: int = Field(description="How many members there are, on all pages.")
