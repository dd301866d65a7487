"""A request for a collection's groups of duplicates, and its result."""

from pydantic import BaseModel, ConfigDict, Field

from nearkin.schemas.common import Filter
from nearkin.schemas.tables import Tabular


class DuplicatesRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    filter: Filter = None
    min_probability: float = Field(
        0.5, ge=0.05, le=1, description="Join documents at least this likely to be duplicates."
    )
    limit: int | None = Field(None, ge=1, description="Most groups; by default, all.")


class DuplicateGroup(BaseModel):
    ids: list[str] = Field(description="Two or more, the earliest first.")
    probability: float = Field(description="The mean probability of the pairs that join the group.")
    label: str = Field(description="The title, or the start of the text, of the first document.")


class Duplicates(Tabular):
    groups: list[DuplicateGroup] = Field(description="The likeliest first.")
    total: int = Field(description="How many groups there are, whatever the limit.")
    documents: int = Field(description="How many documents were compared.")
    build: str | None = Field(description="The build that answered; null before the first.")
    stale: bool = Field(description="True if so many changes are pending that the latest wait for a build.")
