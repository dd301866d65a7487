"""A collection's clusters."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from nearkin import limits
from nearkin.schemas.tables import Tabular


class Cluster(BaseModel):
    id: int = Field(description="Kept across rebuilds, unless the clusters are found afresh; never reused.")
    label: str
    keywords: list[str]
    size: int


class Clusters(Tabular):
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
