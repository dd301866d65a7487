"""Starting a build, and choosing the build that serves."""

from contextlib import suppress
from typing import Any

from nearkin.builds import activation
from nearkin.jobs import reindexing
from nearkin.operations import descriptions
from nearkin.operations.jobs import LATEST
from nearkin.schemas.builds import BuildInfo, BuildRequest, JobInfo
from nearkin.store import builds, jobs
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin_engine.errors import NearkinError

PREVIOUS = "previous"


def start(database: Database, collection: Collection, request: BuildRequest) -> JobInfo:
    """Queues a job, for a server or a worker to run."""
    options, flags = _job_arguments(collection, request)
    return descriptions.job_info(jobs.enqueue(database, collection.id, options, **flags), collection.name)


def run(database: Database, collection: Collection, request: BuildRequest) -> JobInfo:
    """Runs the job in this thread. If it fails, the job says why."""
    options, flags = _job_arguments(collection, request)
    with jobs.owned(database, collection.id, options, **flags) as job, suppress(NearkinError):
        reindexing.run(database, job)
    return descriptions.job_info(jobs.get(database, job.id), collection.name)


def activate(database: Database, collection: Collection, build_id: str) -> BuildInfo:
    """`build_id` may also be PREVIOUS or LATEST."""
    if build_id == PREVIOUS:
        row = activation.roll_back(database, collection)
    else:
        newest = builds.ready(database, collection.id)[:1] if build_id == LATEST else []
        row = activation.activate(database, collection, newest[0].id if newest else build_id)
    return descriptions.build_info(row, row.id)


def _job_arguments(collection: Collection, request: BuildRequest) -> tuple[dict[str, Any], dict[str, Any]]:
    """The build options to change, and the flags that belong to this job alone."""
    reindexing.require_documents(collection)
    flags = {"retrain": request.retrain, "recluster": request.recluster}
    return request.model_dump(exclude_unset=True, exclude=set(flags)), flags
