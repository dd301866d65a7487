"""The jobs of imports over HTTP. The process that runs one holds its lock, so a free lock means that it died."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import delete, insert, update

from nearkin.schemas.builds import Status
from nearkin.store import jobs, schema
from nearkin.store.database import Database
from nearkin.store.statements import chunks

KEPT_SECONDS = 24 * 3600
"""How long a finished job, and so its account, can be read."""
DIED = "The import's process died. The documents that it had stored stay; send the file again to store the rest."
_table = schema.import_jobs


class ImportJob(NamedTuple):
    """`request` and `result` are JSON. `created_at` is when the upload had arrived whole."""

    id: str
    collection: str
    request: str
    created_at: float
    seen_at: float
    status: Status = "queued"
    stage: str | None = None
    progress: float = 0.0
    error: str | None = None
    error_code: str | None = None
    result: str | None = None
    started_at: float | None = None
    finished_at: float | None = None


_SELECT = f"SELECT {', '.join(ImportJob._fields)} FROM import_jobs"


def add(database: Database, job: ImportJob) -> None:
    with database.write() as connection:
        connection.execute(insert(_table).values(job._asdict()))


def find(database: Database, job_id: str) -> ImportJob | None:
    rows = database.rows(f"{_SELECT} WHERE id = ?", (job_id,))
    return ImportJob._make(rows[0]) if rows else None


def unfinished(database: Database) -> list[ImportJob]:
    """Oldest first."""
    found = map(ImportJob._make, database.rows(f"{_SELECT} WHERE finished_at IS NULL"))
    return sorted(found, key=lambda job: job.created_at)


def collection_names(database: Database) -> list[str]:
    """The names that have jobs. Not every one is a collection's."""
    names = [""]
    sql = "SELECT min(collection) FROM import_jobs WHERE collection > ?"
    while name := database.rows(sql, (names[-1],))[0][0]:
        names.append(name)
    return names[1:]


def recent(database: Database, names: Sequence[str], limit: int) -> list[ImportJob]:
    """The newest jobs of these collections, newest first, and without their accounts, which can be long."""
    columns = ", ".join("NULL" if name == "result" else name for name in ImportJob._fields)
    sql = f"SELECT {columns} FROM import_jobs WHERE collection = ? ORDER BY created_at DESC LIMIT {limit:d}"
    found = [ImportJob._make(row) for name in names for row in database.rows(sql, (name,))]
    return sorted(found, key=lambda job: -job.created_at)[:limit]


@contextmanager
def claimed(database: Database, job_id: str) -> Iterator[bool]:
    """Whether the job was queued and this process got it."""
    with database.lock(f"job-{job_id}") as held:
        yield held and _amend(database, job_id, ("queued",), status="running", started_at=time.time())


def advance(database: Database, job_id: str, **values: Any) -> bool:
    """Update a job, unless it has ended meanwhile."""
    return _amend(database, job_id, jobs.UNFINISHED, **values)


def cancel(database: Database, job_id: str) -> bool:
    return advance(database, job_id, status="cancelled", finished_at=time.time())


def fail(database: Database, job_id: str, status: Status, error: str) -> None:
    """End a job whose process or upload is gone, if it still has this status."""
    _amend(database, job_id, (status,), status="failed", error=error, error_code="interrupted", finished_at=time.time())


def _amend(database: Database, job_id: str, statuses: Sequence[str], **values: Any) -> bool:
    with database.write() as connection:
        statement = update(_table).where(_table.c.id == job_id, _table.c.status.in_(statuses))
        return connection.execute(statement.values(values)).rowcount > 0


def mark_seen(database: Database, job_ids: Sequence[str]) -> None:
    for part in chunks(job_ids):
        with database.write() as connection:
            connection.execute(update(_table).where(_table.c.id.in_(part)).values(seen_at=time.time()))


def reap(database: Database) -> None:
    """Mark as failed the jobs whose process has died."""
    for job in unfinished(database):
        if job.status == "running":
            with database.lock(f"job-{job.id}") as free:
                if free:
                    fail(database, job.id, "running", DIED)


def forget_old(database: Database) -> None:
    before = time.time() - KEPT_SECONDS
    if database.rows("SELECT 1 FROM import_jobs WHERE finished_at < ? LIMIT 1", (before,)):
        with database.write() as connection:
            connection.execute(delete(_table).where(_table.c.finished_at < before))
