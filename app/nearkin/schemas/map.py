"""The map of a collection."""

from pydantic import BaseModel, ConfigDict, Field

from nearkin import limits
from nearkin.schemas.common import DocumentId
from nearkin.schemas.tables import Tabular


class Point(BaseModel):
    id: str
    title: str = Field(description="The start of the title, or else of the text.")
    cluster: int | None
    x: float = Field(ge=0, le=1)
    y: float = Field(ge=0, le=1)


class Places(Tabular):
    build: str | None
    points: list[Point]


class Map(Places):
    documents: int = Field(description="How many the collection has, of which the points may be a sample.")


class PlacesRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ids: list[DocumentId] = Field(max_length=limits.MAX_K)
