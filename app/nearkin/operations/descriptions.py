"""Collections, builds and jobs as the API and `--json` show them."""

from datetime import UTC, datetime

import orjson

from nearkin.schemas.builds import BuildInfo, JobInfo
from nearkin.schemas.collections import CollectionInfo, CollectionSummary
from nearkin.store import builds, collections
from nearkin.store.builds import BuildRow
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.jobs import Job


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)


def build_info(row: BuildRow, active_id: str | None) -> BuildInfo:
    own = {"id": row.id, "active": row.id == active_id, "created_at": moment(row.created_at), "damage": row.damage}
    return BuildInfo.model_validate(row.facts | own | {"options": orjson.loads(row.options), "outdated": row.outdated})


def job_info(job: Job, collection: str) -> JobInfo:
    times = {name: value and moment(value) for name, value in job._asdict().items() if name.endswith("_at")}
    return JobInfo.model_validate(job._asdict() | times | {"collection": collection, "build": job.build_id})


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
    return [build_info(row, collection.build_id) for row in builds.ready(database, collection.id)]
