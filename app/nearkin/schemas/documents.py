"""Documents as they are read and written."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from nearkin import limits
from nearkin.schemas.common import DocumentId
from nearkin.schemas.tables import Tabular


class StoredDocument(BaseModel):
    id: str
    title: str | None
    text: str | None
    answer: str | None
    date: str | None = Field(description="A time in UTC, or a bare date.")
    metadata: dict[str, Any]


class Page(Tabular):
    documents: list[StoredDocument]
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page; null on the last.")


class Written(BaseModel):
    added: int
    updated: int
    unchanged: int
    ids: list[str] = Field(description="The documents' ids in the order given, derived ones included.")


class Patch(BaseModel):
    """A field that is absent stays, one that is null is removed, and `metadata` is merged key by key."""

    model_config = ConfigDict(extra="forbid")

    id: DocumentId | None = Field(None, description="If given, it must be the document's own.")
    title: str | None = None
    text: str | None = None
    answer: str | None = None
    date: str | None = None
    metadata: dict[str, JsonValue] | None = None


class Ids(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ids: list[DocumentId] = Field(max_length=limits.MAX_DOCUMENTS)


class Deleted(BaseModel):
    deleted: int
    missing: int = Field(description="How many of the ids named no document.")
    missing_ids: list[str]
