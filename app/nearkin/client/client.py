"""An installation: its collections and its jobs."""

import time
from typing import Self

from nearkin.client.backend import Backend, Call, validated
from nearkin.client.collection import Collection
from nearkin.errors import ConflictError
from nearkin.schemas.builds import JobInfo, JobKind, Jobs, JobsRequest
from nearkin.schemas.collections import Collections, CollectionSummary, check_collection_name


class Client:
    """What `nearkin.open` and `nearkin.connect` return. Safe to share between threads."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._backend.close()

    def collection(self, name: str = "default") -> Collection:
        """The collection need not exist yet: the first documents that are added create it."""
        return Collection(self._backend, check_collection_name(name), self.wait)

    def collections(self) -> list[CollectionSummary]:
        return Collections.model_validate_json(self._backend(Call("GET /v1/collections"))).collections

    def jobs(self, collection: str | None = None, kind: JobKind | None = None) -> list[JobInfo]:
        """The newest 100, newest first."""
        request = validated(JobsRequest, {"collection": collection, "kind": kind})
        return Jobs.model_validate_json(self._backend(Call("GET /v1/jobs", request=request))).jobs

    def job(self, id: str) -> JobInfo:
        return JobInfo.model_validate_json(self._backend(Call("GET /v1/jobs/{id}", id=id)))

    def cancel(self, id: str) -> JobInfo:
        """Stops a job, unless it has ended."""
        return JobInfo.model_validate_json(self._backend(Call("POST /v1/jobs/{id}/cancel", id=id)))

    def wait(self, job: JobInfo) -> JobInfo:
        """The job once it has succeeded. If it fails or is cancelled, a ConflictError gives the cause."""
        pause = 0.02
        while job.status in ("queued", "running"):
            time.sleep(pause := min(1.0, 1.5 * pause))
            job = self.job(job.id)
        if job.status != "succeeded":
            raise ConflictError(job.error or f"Job {job.id} was cancelled.", job.error_code or f"job_{job.status}")
        return job
