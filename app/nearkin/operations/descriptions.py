"""Collections, builds and jobs as the API and `--json` show them."""

from datetime import UTC, datetime
from typing import Any

import orjson

from nearkin.schemas.builds import BuildInfo, JobInfo
from nearkin.schemas.collections import CollectionInfo, Collections, CollectionSummary
from nearkin.store import builds, collections
from nearkin.store.builds import BuildRow
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.import_jobs import ImportJob
from nearkin.store.jobs import Job
from nearkin.store.keys import ANYONE, Key


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)


def build_info(row: BuildRow, active_id: str | None) -> BuildInfo:
    own = {"id": row.id, "active": row.id == active_id, "created_at": moment(row.created_at), "damage": row.damage}
    return BuildInfo.model_validate(row.facts | own | {"options": orjson.loads(row.options), "outdated": row.outdated})


def job_info(job: Job, collection: str) -> JobInfo:
    return JobInfo.model_validate(_with_times(job._asdict()) | {"collection": collection, "build": job.build_id})


def import_job_info(job: ImportJob) -> JobInfo:
    own = {"kind": "import", "result": job.result and orjson.loads(job.result), "build": None, "automatic": False}
    return JobInfo.model_validate(_with_times(job._asdict()) | own)


def _with_times(row: dict[str, Any]) -> dict[str, Any]:
    return row | {name: value and moment(value) for name, value in row.items() if name.endswith("_at")}


def listing(database: Database, key: Key = ANYONE) -> Collections:
    """The collections that the key may read, by name."""
    shown = [collection for collection in collections.every(database) if key.sees(collection.name)]
    return Collections(collections=summaries(database, shown))


def summaries(database: Database, shown: list[Collection]) -> list[CollectionSummary]:
    built = {collection_id: row.change for collection_id, row in builds.active(database).items()}
    return [
        CollectionSummary(
            name=collection.name,
            documents=collection.documents,
            build=collection.build_id,
            pending_changes=collection.change - built.get(collection.id, 0),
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
