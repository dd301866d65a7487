"""Reading and cancelling jobs, of builds and of imports alike."""

from nearkin.jobs import uploads
from nearkin.operations import descriptions
from nearkin.schemas.builds import JobInfo, JobKind
from nearkin.store import collections, import_jobs, jobs
from nearkin.store.database import Database
from nearkin.store.keys import ANYONE, Key

LATEST = "latest"
_LISTED = 100


def recent(
    database: Database, key: Key = ANYONE, only: str | None = None, kind: JobKind | None = None
) -> list[JobInfo]:
    """The newest jobs of the collections that the key sees, or `only` of one, newest first and with no `result`."""

    def is_shown(name: str) -> bool:
        return key.sees(name) and only in (None, name)

    found: list[JobInfo] = []
    if kind != "import":
        names = {each.id: each.name for each in collections.every(database) if is_shown(each.name)}
        found += [descriptions.job_info(job, names[job.collection_id]) for job in jobs.recent(database, list(names))]
    if kind != "build":
        shown = list(filter(is_shown, import_jobs.collection_names(database)))
        imports = map(descriptions.import_job_info, import_jobs.recent(database, shown, _LISTED))
        found += [_as_seen_by(key, job) for job in imports]
    return sorted(found, key=lambda job: job.created_at, reverse=True)[:_LISTED]


def find(database: Database, job_id: str, key: Key = ANYONE) -> JobInfo:
    """A job of a collection that the key does not see does not exist for it."""
    if job_id == LATEST and (newest := recent(database, key)):
        job_id = newest[0].id
    if import_job := import_jobs.find(database, job_id):
        found = _as_seen_by(key, descriptions.import_job_info(import_job))
    else:
        job = jobs.get(database, job_id)
        found = descriptions.job_info(job, collections.by_id(database, job.collection_id).name)
    if not key.sees(found.collection):
        raise jobs.unknown()
    return found


def cancel(database: Database, job_id: str, key: Key = ANYONE) -> JobInfo:
    """Stop a job that has not ended. Any key that may import may cancel an import; a build takes an admin."""
    found = find(database, job_id, key)
    if found.kind == "import":
        key.require("write")
        import_jobs.cancel(database, found.id)
        uploads.sweep(database)
    else:
        key.require("admin")
        jobs.abandon(database, jobs.get(database, found.id), "cancelled")
    return find(database, found.id, key)


def reap(database: Database) -> None:
    """Mark as failed the jobs whose process has died, as a server does by itself."""
    jobs.reap(database)
    uploads.sweep(database)


def _as_seen_by(key: Key, job: JobInfo) -> JobInfo:
    """An import's account and error can quote what was never stored, so they are not for readers."""
    return job if key.role != "read" else job.model_copy(update={"result": None, "error": job.error_code})
