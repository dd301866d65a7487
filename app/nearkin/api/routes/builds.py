"""Builds, and the jobs that make them."""

from typing import Annotated

from fastapi import Body, Path, Query

from nearkin import limits
from nearkin.api import problems, routing
from nearkin.api.routing import COLLECTION, Administered, Caller, Db, Readable, example
from nearkin.builds import activation
from nearkin.jobs import reindexing
from nearkin.operations import descriptions
from nearkin.operations import jobs as job_operations
from nearkin.schemas.builds import BuildInfo, BuildRequest, Builds, JobInfo, JobKind, Jobs
from nearkin.store import builds, jobs

router = routing.router("builds")
_LATEST, _PREVIOUS = "latest", "previous"
JobId = Annotated[
    str,
    Path(
        pattern="^[0-9a-z]{1,64}$",
        description=f"A job's id, or `{_LATEST}` for the newest that the key may see.",
        openapi_examples=example(_LATEST),
    ),
]


@router.post(f"{COLLECTION}/builds", summary="Start a reindex", status_code=202, responses=problems.documented(409))
def start_build(
    collection: Administered,
    database: Db,
    request: Annotated[BuildRequest | None, Body(openapi_examples=example({"retrain": False}))] = None,
) -> JobInfo:
    """Queues a job that builds from the stored documents, checks the build and activates it. Needs the admin role.

    It runs outside the API's workers, after any earlier job of the collection.
    """
    reindexing.require_documents(collection)
    options = request.model_dump(exclude_unset=True) if request else {}
    retrain, recluster = options.pop("retrain", False), options.pop("recluster", False)
    job = jobs.enqueue(database, collection.id, options, retrain=retrain, recluster=recluster)
    return descriptions.job_info(job, collection.name)


@router.get(f"{COLLECTION}/builds", summary="List builds")
def list_builds(collection: Readable, database: Db) -> Builds:
    """The builds that are kept, newest first."""
    return Builds(builds=descriptions.build_list(database, collection))


@router.post(f"{COLLECTION}/builds/{{id}}/activate", summary="Roll back or forward", responses=problems.documented(409))
def activate_build(
    collection: Administered,
    id: Annotated[
        str, Path(description=f"A build's id, `{_PREVIOUS}` or `{_LATEST}`.", openapi_examples=example(_LATEST))
    ],
    database: Db,
) -> BuildInfo:
    """Serves a kept build from the next query on, with its options. Documents stay as they are. Needs the admin role.

    Any build but the newest also pauses automatic rebuilds, until a build is asked for.
    """
    if id == _PREVIOUS:
        row = activation.roll_back(database, collection)
    else:
        newest = builds.ready(database, collection.id)[:1] if id == _LATEST else []
        row = activation.activate(database, collection, newest[0].id if newest else id)
    return descriptions.build_info(row, row.id)


@router.get("/v1/jobs", summary="List jobs")
def list_jobs(
    database: Db,
    key: Caller,
    collection: Annotated[
        str | None, Query(pattern=f"^{limits.COLLECTION_NAME}$", description="Only this collection's jobs.")
    ] = None,
    kind: Annotated[JobKind | None, Query(description="Only builds, or only imports.")] = None,
) -> Jobs:
    """The newest 100 jobs of the collections that the key may read, newest first."""
    key.require("read", collection)
    return Jobs(jobs=job_operations.recent(database, key, collection, kind))


@router.get("/v1/jobs/{id}", summary="Read a job")
def read_job(id: JobId, database: Db, key: Caller) -> JobInfo:
    """Its status, progress and error. A job of a collection that the key may not read does not exist for it."""
    return job_operations.find(database, id, key)


@router.post("/v1/jobs/{id}/cancel", summary="Cancel a job")
def cancel_job(id: JobId, database: Db, key: Caller) -> JobInfo:
    """Stops a queued or running job. A build is then never activated; an import keeps what it has stored.

    Needs the admin role for a build, and write for an import. A job that has ended stays as it is: see `status`.
    """
    return job_operations.cancel(database, id, key)
