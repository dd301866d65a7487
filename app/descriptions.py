"""Collections, builds and jobs as the API and `--json` show them."""

from datetime import UTC, datetime
from typing import Any

import orjson
from pydantic import BaseModel, Field

from app.store import builds, collections
from app.store.builds import BuildRow
from app.store.collections import Collection
from app.store.database import Database
from app.store.jobs import Job, Status


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)


class BuildInfo(BaseModel):
    id: str
    active: bool
    created_at: datetime
    documents: int
    languages: list[str]
    terms: int
    clusters: int
    ann: str
    recall: float = Field(description="Recall@10 against exact search, measured by the build.")
    retrained: bool = Field(description="False if it kept the model of the build before it.")
    seconds: float
    weights: dict[str, float] = Field(description="Each channel's part in the score.")
    options: dict[str, Any] = Field(description="The build options that were set; the others had their defaults.")
    damage: str | None = Field(description="Why the build failed to load, if it did. An earlier one then serves.")

    @classmethod
    def of(cls, row: BuildRow, active_id: str | None) -> BuildInfo:
        own = {"id": row.id, "active": row.id == active_id, "created_at": moment(row.created_at), "damage": row.damage}
        return cls.model_validate(row.facts | own | {"options": orjson.loads(row.options)})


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


class JobInfo(BaseModel):
    id: str
    collection: str
    status: Status
    stage: str | None
    progress: float = Field(description="From 0 to 1.")
    error: str | None
    build: str | None = Field(description="The build that the job made and activated.")
    automatic: bool
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @classmethod
    def of(cls, job: Job, collection: str) -> JobInfo:
        times = {name: value and moment(value) for name, value in job._asdict().items() if name.endswith("_at")}
        return cls.model_validate(job._asdict() | times | {"collection": collection, "build": job.build_id})


def summaries(database: Database, shown: list[Collection]) -> list[CollectionSummary]:
    built = dict(database.rows("SELECT id, change FROM builds"))  # type: ignore[var-annotated]
    return [
        CollectionSummary(
            name=collection.name,
            documents=collection.documents,
            build=collection.build_id,
            pending_changes=collection.change - built.get(collection.build_id, 0),
            paused=collection.paused,
            created_at=moment(collection.created_at),
        )
        for collection in shown
    ]


def describe(database: Database, collection: Collection) -> CollectionInfo:
    return CollectionInfo(
        **dict(summaries(database, [collection])[0]),
        metadata_keys=collections.metadata_keys(database, collection.id),
        timezone=collection.timezone,
        options=orjson.loads(collection.build_options),
    )


def build_list(database: Database, collection: Collection) -> list[BuildInfo]:
    """Newest first."""
    return [BuildInfo.of(row, collection.build_id) for row in builds.ready(database, collection.id)]
