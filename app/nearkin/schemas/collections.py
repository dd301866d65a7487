"""Collections as they are listed and described."""

import re
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from nearkin import limits
from nearkin.errors import UsageError


class CollectionSummary(BaseModel):
    name: str
    documents: int
    build: str | None = Field(description="The active build.")
    pending_changes: int = Field(description="Writes and deletions since the active build.")
    paused: bool = Field(description="Whether a rollback has paused automatic rebuilds.")
    created_at: datetime


class CollectionInfo(CollectionSummary):
    metadata_keys: list[str] = Field(description="The metadata keys that a filter may use.")
    timezone: str
    options: dict[str, Any] = Field(description="The build options that the collection remembers.")


class Collections(BaseModel):
    collections: list[CollectionSummary]


def check_collection_name(name: str) -> str:
    if not re.fullmatch(limits.COLLECTION_NAME, name):
        raise UsageError(
            f"{name[:80]!r} cannot name a collection: use up to 63 of a-z, 0-9, _ and -, with no _ or - first."
        )
    return name
