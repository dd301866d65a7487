"""Imports over HTTP: taking an upload, and running its job."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from nearkin import limits
from nearkin.errors import ConflictError, UsageError
from nearkin.importing.request import ImportRequest, UploadRequest
from nearkin.inputs.errors import InputError
from nearkin.jobs import uploads
from nearkin.logs import log, origin
from nearkin.operations import descriptions, imports
from nearkin.schemas.builds import JobInfo
from nearkin.schemas.imports import Account
from nearkin.store import collections, import_jobs, jobs
from nearkin.store.database import Database
from nearkin.store.import_jobs import ImportJob
from nearkin_engine.errors import NearkinError, UnavailableError

IMMEDIATE_BYTES = 256 * 2**10
"""JSON up to this size is imported before the request is answered: a webhook should not wait for a process."""
SMALL_BYTES = 4 * 2**20
"""An upload up to this size is never refused for the length of the queue, and does not count towards it."""

_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_FLAG = re.compile(f"--({'|'.join(name.replace('_', '-') for name in ImportRequest.model_fields)})\\b")
_PREVIEW_LENGTH = 2_000
_REPORT_SECONDS = 0.5


def submit(database: Database, name: str, request: UploadRequest, file: BinaryIO) -> JobInfo:
    """The job for a body that has been written to a file from `uploads.receiving`."""
    size = file.tell()
    if not size:
        raise UsageError("The body is empty. Send the file's bytes as the body, as `curl --data-binary @FILE` does.")
    file.flush()
    file.seek(0)
    if size <= IMMEDIATE_BYTES and not request.sync and _JSON_START.match(file.read(1024)):
        return run_now(database, name, request, Path(file.name))
    if size > SMALL_BYTES:
        _require_room(database, name)
    job = _new_job(name, request)
    uploads.enqueue(database, job, file)
    return descriptions.import_job_info(job)


def run_now(database: Database, name: str, request: UploadRequest, file: Path) -> JobInfo:
    """Import a file in this thread, and record that as a job that has ended."""
    job = _new_job(name, request)
    job = job._replace(started_at=job.created_at, **_outcome(database, job, file, lambda *_: None))
    import_jobs.add(database, job)
    return descriptions.import_job_info(job)


def _new_job(name: str, request: UploadRequest) -> ImportJob:
    now = time.time()
    return ImportJob(jobs.new_id(), name, request.model_dump_json(exclude_unset=True), now, now)


def _require_room(database: Database, name: str) -> None:
    large = 0
    for job in import_jobs.unfinished(database):
        with suppress(FileNotFoundError):
            large += job.collection == name and uploads.path(database.settings, job.id).stat().st_size > SMALL_BYTES
    if large >= limits.MAX_WAITING_JOBS:
        raise ConflictError(
            f"{large} large imports are waiting for this collection. Let them finish, or cancel some.", "too_many_jobs"
        )


def execute(database: Database, job: ImportJob) -> None:
    """Run a queued job whose upload this machine holds, unless another process has taken it."""
    upload = uploads.path(database.settings, job.id)
    with import_jobs.claimed(database, job.id) as claimed:
        if not claimed:
            return
        log("info", "job_started", job=job.id, kind="import")
        try:
            outcome = _outcome(database, job, upload, _Reporter(database, job))
        except UnavailableError as error:
            outcome = _failure(str(error), error.code)
        except Exception as error:
            log("error", "job_failed", job=job.id, **origin(error))
            reason = f"The import failed with an unexpected {type(error).__name__}; the server's log has the stack."
            outcome = _failure(reason, "internal_error")
        finally:
            upload.unlink(missing_ok=True)
        import_jobs.advance(database, job.id, **outcome)
        # The error itself may quote the file, and so stays out of the log.
        log("info", f"job_{outcome['status']}", job=job.id, kind="import", code=outcome.get("error_code"))


def _outcome(
    database: Database, job: ImportJob, upload: Path, progress: Callable[[str, float], None]
) -> dict[str, Any]:
    """Import the upload, and return the values that end its job. A failure that may pass is raised."""
    request = UploadRequest.model_validate_json(job.request)
    source = str(upload)
    names = {source: request.filename or "request body"}
    try:
        account = imports.run(
            database, job.collection, [source], request, progress, names=names, uploaded_at=job.created_at
        )
    except UnavailableError:
        raise
    except NearkinError as error:
        read = imports.files(error.readings, request) if isinstance(error, InputError) else []
        partial = Account.model_validate({"dry_run": request.dry_run, "files": read})
        return _failure(str(error), error.code) | {"result": _for_http(partial)}
    if request.build and not request.dry_run:
        _queue_build(database, job.collection, account)
    done = {"status": "succeeded", "stage": None, "progress": 1.0, "finished_at": time.time()}
    return done | {"result": _for_http(account)}


def _queue_build(database: Database, name: str, account: Account) -> None:
    try:
        collection = collections.get(database, name)
        account.build_job = jobs.enqueue(database, collection.id, {}).id if collection.documents else None
    except NearkinError as error:
        account.notes.append(f"The documents are stored, but no build was queued. {error}")


def _failure(reason: str, code: str) -> dict[str, Any]:
    return {"status": "failed", "error": _with_parameters(reason), "error_code": code, "finished_at": time.time()}


def _with_parameters(message: str) -> str:
    """The message with each flag, such as --text-field, spelled as its query parameter."""
    return _FLAG.sub(lambda flag: f"`{flag[1].replace('-', '_')}`", message)


def _for_http(account: Account) -> str:
    """The account as its job keeps it: with parameters for flags, and only the start of a long text."""
    for notes in (account.notes, *(file.notes for file in account.files)):
        notes[:] = map(_with_parameters, notes)
    for document in account.first_documents:
        for name in ("title", "text", "answer"):
            if len(text := getattr(document, name) or "") > _PREVIEW_LENGTH:
                setattr(document, name, text[:_PREVIEW_LENGTH] + "…")
    return account.model_dump_json()


class _Reporter:
    """Writes progress to the job's row now and then, and learns there of a cancellation."""

    def __init__(self, database: Database, job: ImportJob) -> None:
        self._database, self._job = database, job
        self._stage, self._due = "", 0.0

    def __call__(self, stage: str, fraction: float) -> None:
        if stage == self._stage and time.monotonic() < self._due:
            return
        done = min(0.99, (imports.STAGES.index(stage) + fraction) / len(imports.STAGES))
        with suppress(UnavailableError):
            if not import_jobs.advance(self._database, self._job.id, stage=stage, progress=done):
                raise ConflictError("The import was cancelled, or its collection removed.", "cancelled")
        self._stage, self._due = stage, time.monotonic() + _REPORT_SECONDS
