"""What an import is asked to do, and the input options that a collection remembers between imports."""

import time
from typing import Any

import orjson
from pydantic import Field, field_validator

from nearkin.documents import dates
from nearkin.documents.writes import Export
from nearkin.inputs.options import REMEMBERED, InputOptions
from nearkin.store import collections
from nearkin.store.collections import Collection
from nearkin.store.database import Database

_NOW = "now"


class ImportRequest(InputOptions):
    """An input option that is left out stays as the collection remembers it."""

    dry_run: bool = Field(False, description="Show how the files are read; store nothing.")
    sync: bool = Field(False, description="Also delete the documents that the files lack.")
    force: bool = Field(False, description="Synchronise even with files that look like only part of the export.")
    as_of: str | None = Field(
        None, description="When the export was made, or `now`. It then replaces earlier writes and deletions over HTTP."
    )

    @field_validator("as_of")
    @classmethod
    def _is_a_time(cls, value: str | None) -> str | None:
        if value not in (None, _NOW) and dates.parse(value or "") is None:
            raise ValueError("give an ISO 8601 date or time, such as 2026-03-01T02:00:00Z, or `now`")
        return value

    def given_options(self) -> dict[str, Any]:
        return self.model_dump(include=set(InputOptions.model_fields), exclude_unset=True)

    def options(self, remembered: dict[str, Any]) -> InputOptions:
        """A column that was dropped stays dropped, so that no later option lets it in unnoticed. '' forgets them."""
        earlier = [] if "" in self.drop_field else remembered.get("drop_field", [])
        dropped = tuple(dict.fromkeys([*earlier, *filter(None, self.drop_field)]))
        return InputOptions.model_validate(remembered | self.given_options() | {"drop_field": dropped})

    def export(self, options: InputOptions, started: float, modified: float | None, *, uploaded: bool) -> Export:
        """`started` is when the import began or its upload arrived, and `modified` the time of its oldest file."""
        uploaded_at = started if uploaded else None
        if self.as_of is None:
            return Export(started if uploaded else min(started, modified or started), False, uploaded_at)
        span = dates.span(self.as_of, options.zone)
        # A time in the future would let the import undo the writes that arrive while it runs.
        return Export(min(span[0], time.time()) if span else started, True, uploaded_at)


class UploadRequest(ImportRequest):
    """The query parameters of an import over HTTP."""

    filename: str | None = Field(
        None, max_length=1_000, description="The file's name, for the account and for a page or text file's id."
    )
    build: bool = Field(False, description="Queue a build afterwards, even if none is due. Needs the admin role.")


def remembered(collection: Collection | None) -> dict[str, Any]:
    """The input options that earlier imports left with the collection."""
    return dict(orjson.loads(collection.input_options)) if collection else {}


def prepare(database: Database, name: str, request: ImportRequest) -> Collection:
    """The collection, created if it is new, with the request's options remembered."""
    with database.write() as connection:
        collection = collections.lock_or_create(connection, name)
        options = request.options(remembered(collection))
        kept = orjson.dumps(options.model_dump(include=set(REMEMBERED), exclude_defaults=True)).decode()
        if kept != collection.input_options:
            collections.revise(connection, collection.id, input_options=kept)
    return collection._replace(input_options=kept)
