"""A period's topics."""

from pydantic import BaseModel, ConfigDict, Field

from nearkin.schemas.clusters import Preview
from nearkin.schemas.common import Filter
from nearkin.schemas.listing import MAX_IDS, Paging
from nearkin.schemas.tables import Tabular


class TopicScope(BaseModel):
    """What decides the topics."""

    model_config = ConfigDict(extra="forbid")

    filter: Filter = None
    clusters: int | None = Field(None, ge=1, le=100, description="Number of topics; by default, chosen.")
    seed: int = Field(0, ge=0, lt=2**31, description="Seeds sampling and clustering.")


class TopicsRequest(TopicScope):
    max_ids: int = Field(1000, ge=0, le=MAX_IDS, description="Most ids for each topic.")


class TopicMembersRequest(TopicScope, Paging):
    """`filter`, `clusters` and `seed` are those of the request that gave the topic."""


class Topic(BaseModel):
    rank: int = Field(description="1 is the largest. It is no cluster id, and means nothing to another request.")
    label: str
    keywords: list[str]
    size: int
    documents: list[Preview] = Field(description="The most typical documents, most typical first.")
    ids: list[str] = Field([], description="Its documents in the order of their ids, up to `max_ids`.")


class GrowingCluster(BaseModel):
    id: int
    label: str
    size: int = Field(description="Its documents among those that the filter allows.")
    expected: float = Field(description="How many it would have at its usual share.")


class Topics(Tabular):
    topics: list[Topic]
    documents: int = Field(description="How many the filter allows.")
    unplaced: int = Field(description="Those of them that share no word with the rest, and are in no topic.")
    growing: list[GrowingCluster] = Field(
        description="The collection's clusters above their usual share, furthest first."
    )
    compared_with: int = Field(
        description="How many documents the usual shares come from: those before the filter's first date, or, "
        "if it has none, those that it leaves out."
    )
    build: str | None
    stale: bool
