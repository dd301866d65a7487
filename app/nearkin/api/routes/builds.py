"""Builds, and the jobs that make them."""

from typing import Annotated

from fastapi import Body, Path, Query

from nearkin.api import problems, routing
from nearkin.api.routing import COLLECTION, Administered, Caller, Db, Readable, example
from nearkin.operations import builds, descriptions
from nearkin.operations import jobs as job_operations
from nearkin.operations.builds import PREVIOUS
from nearkin.operations.jobs import LATEST
from nearkin.schemas.builds import BuildInfo, BuildRequest, Builds, JobInfo, Jobs, JobsRequest

router = routing.router("builds")
JobId = Annotated[
    str,
    Path(
        pattern="^[0-9a-z]{1,64}$",
        description=f"A job's id, or `{LATEST}` for the newest that the key may see.",
        openapi_examples=example(LATEST),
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
    return builds.start(database, collection, request or BuildRequest())


@router.get(f"{COLLECTION}/builds", summary="List builds")
def list_builds(collection: Readable, database: Db) -> Builds:
    """The builds that are kept, newest first."""
    return Builds(builds=descriptions.build_list(database, collection))


@router.post(f"{COLLECTION}/builds/{{id}}/activate", summary="Roll back or forward", responses=problems.documented(409))
def activate_build(
    collection: Administered,
    id: Annotated[
        str, Path(description=f"A build's id, `{PREVIOUS}` or `{LATEST}`.", openapi_examples=example(LATEST))
    ],
    database: Db,
) -> BuildInfo:
    """Serves a kept build from the next query on, with its options. Documents stay as they are. Needs the admin role.

    Any build but the newest also pauses retraining, until a build that was asked for succeeds.
    """
    return builds.activate(database, collection, id)


@router.get("/v1/jobs", summary="List jobs")
def list_jobs(database: Db, key: Caller, request: Annotated[JobsRequest, Query()]) -> Jobs:
    """The newest 100 jobs of the collections that the key may read, newest first."""
    key.require("read", request.collection)
    return Jobs(jobs=job_operations.recent(database, key, request.collection, request.kind))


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
