"""Jobs: rows that any process may claim. The claimant holds the job's lock, so a free lock means that it died."""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, insert, update

from nearkin import limits
from nearkin.errors import ConflictError, NotFoundError
from nearkin.schemas.builds import Status
from nearkin.store import collections, schema
from nearkin.store.database import Database
from nearkin.store.statements import execute, marks
from nearkin_engine.engines import QDRANT
from nearkin_engine.option_checks import check_options
from nearkin_engine.options import BuildOptions

UNFINISHED = ("queued", "running")
DIED = "The job's process died before it finished. The last good build still serves; start another job."
_KEPT = 100
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 60, 6 * 3600
_table = schema.jobs


class Job(NamedTuple):
    """`options` holds, as JSON, the build options that this job changes."""

    id: str
    collection_id: int
    status: Status
    claimed: bool
    automatic: bool
    options: str
    retrain: bool
    recluster: bool
    stage: str | None
    progress: float
    error: str | None
    build_id: str | None
    created_at: float
    started_at: float | None
    finished_at: float | None


_SELECT = f"SELECT {', '.join(Job._fields)} FROM jobs"
_OPEN = "status IN ('queued', 'running')"


def unknown() -> NotFoundError:
    return NotFoundError("There is no such job. GET /v1/jobs lists the recent ones.", "job_not_found")


def new_id() -> str:
    return secrets.token_hex(8)


def get(database: Database, job_id: str) -> Job:
    if rows := database.rows(f"{_SELECT} WHERE id = ?", (job_id,)):
        return Job._make(rows[0])
    raise unknown()


def unfinished(database: Database) -> list[Job]:
    """Oldest first."""
    return [Job._make(row) for row in database.rows(f"{_SELECT} WHERE {_OPEN} ORDER BY created_at")]


def recent(database: Database, collection_ids: Sequence[int], limit: int = _KEPT) -> list[Job]:
    """Newest first."""
    if not collection_ids:
        return []
    sql = f"{_SELECT} WHERE collection_id IN ({marks(collection_ids)}) ORDER BY created_at DESC LIMIT {limit:d}"
    return [Job._make(row) for row in database.rows(sql, collection_ids)]


def enqueue(
    database: Database,
    collection_id: int,
    options: dict[str, Any],
    *,
    retrain: bool = False,
    recluster: bool = False,
    own_id: str | None = None,
) -> Job:
    """Ask for a build. With `own_id`, the caller holds that job's lock."""
    with database.write() as connection:
        collection = collections.lock(connection, collection_id)
        if options:
            check_options(BuildOptions(**orjson.loads(collection.build_options) | options))
        if options.get("ann") == QDRANT:
            database.settings.engines.require_qdrant()
        if _waiting(connection, collection_id) >= limits.MAX_WAITING_JOBS:
            raise ConflictError(
                f"{limits.MAX_WAITING_JOBS} jobs are waiting for this collection. Let them finish, or cancel some.",
                "too_many_jobs",
            )
        return _insert(
            connection, collection_id, own_id, options, retrain=retrain, recluster=recluster, automatic=False
        )


def enqueue_automatic(database: Database, seen: collections.Collection) -> Job | None:
    """Ask for a rebuild, unless another process has acted on the collection since it was `seen`."""
    with database.write() as connection:
        now = collections.lock(connection, seen.id)
        if (now.build_id, now.retry_at) != (seen.build_id, seen.retry_at) or _waiting(connection, now.id):
            return None
        return _insert(connection, seen.id, None, {}, retrain=False, recluster=False, automatic=True)


def _waiting(connection: Connection, collection_id: int) -> int:
    sql = f"SELECT count(*) FROM jobs WHERE collection_id = ? AND {_OPEN}"
    return int(execute(connection, sql, (collection_id,)).scalar_one())


def _insert(
    connection: Connection,
    collection_id: int,
    own_id: str | None,
    options: dict[str, Any],
    *,
    retrain: bool,
    recluster: bool,
    automatic: bool,
) -> Job:
    job = Job(
        id=own_id or new_id(),
        collection_id=collection_id,
        status="queued",
        claimed=own_id is not None,
        automatic=automatic,
        options=orjson.dumps(options).decode(),
        retrain=retrain,
        recluster=recluster,
        stage=None,
        progress=0.0,
        error=None,
        build_id=None,
        created_at=time.time(),
        started_at=None,
        finished_at=None,
    )
    connection.execute(insert(_table).values(job._asdict()))
    newest = f"SELECT id FROM jobs WHERE collection_id = ? ORDER BY created_at DESC LIMIT {_KEPT}"
    sql = f"DELETE FROM jobs WHERE collection_id = ? AND NOT {_OPEN} AND id NOT IN ({newest})"
    execute(connection, sql, (collection_id, collection_id))
    return job


@contextmanager
def owned(
    database: Database, collection_id: int, options: dict[str, Any], *, retrain: bool = False, recluster: bool = False
) -> Iterator[Job]:
    """A new job that this process will run itself."""
    job_id = new_id()
    with database.lock(f"job-{job_id}"):
        yield enqueue(database, collection_id, options, retrain=retrain, recluster=recluster, own_id=job_id)


@contextmanager
def claimed(database: Database, job_id: str) -> Iterator[Job | None]:
    """The job, if it was waiting for a process and this one got it."""
    with database.lock(f"job-{job_id}") as held:
        if held:
            with database.write() as connection:
                waiting = update(_table).where(_table.c.id == job_id, _table.c.status == "queued", ~_table.c.claimed)
                held = connection.execute(waiting.values(claimed=True)).rowcount > 0
        yield get(database, job_id) if held else None


def advance(connection: Connection, job_id: str, **values: Any) -> bool:
    """Update a job, unless it has ended meanwhile."""
    still_open = update(_table).where(_table.c.id == job_id, _table.c.status.in_(UNFINISHED))
    return connection.execute(still_open.values(values)).rowcount > 0


def abandon(database: Database, job: Job, status: Status, error: str | None = None) -> bool:
    """End an unfinished job with no build, and put off the next automatic one for longer each time."""
    with database.write() as connection:
        try:
            failures = collections.lock(connection, job.collection_id).failures
        except NotFoundError:
            return False
        now = time.time()
        if not advance(connection, job.id, status=status, error=error, finished_at=now):
            return False
        delay = min(_FIRST_RETRY_SECONDS << min(failures, 20), _LONGEST_RETRY_SECONDS)
        collections.amend(connection, job.collection_id, failures=failures + 1, retry_at=now + delay)
    return True


def cancel_builds(connection: Connection, collection_id: int) -> None:
    """Cancel a collection's queued and running build jobs."""
    pending = update(_table).where(_table.c.collection_id == collection_id, _table.c.status.in_(UNFINISHED))
    connection.execute(pending.values(status="cancelled", finished_at=time.time()))


def reap(database: Database) -> None:
    """Mark as failed the jobs whose process has died."""
    for job in unfinished(database):
        if job.claimed:
            with database.lock(f"job-{job.id}") as free:
                if free:
                    abandon(database, job, "failed", DIED)
