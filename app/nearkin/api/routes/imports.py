"""Imports of files and webhooks' bodies."""

from typing import Annotated

from fastapi import Query, Request
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool
from starlette.requests import ClientDisconnect

from nearkin.api import problems, routing
from nearkin.api.routing import COLLECTION, Caller, Db, allowed_name
from nearkin.errors import TooLargeError, UsageError
from nearkin.importing.request import UploadRequest
from nearkin.jobs import uploads
from nearkin.operations import import_jobs
from nearkin.schemas.builds import JobInfo

router = routing.router("documents")
_TICKET = {"ticket": {"id": 9003, "subject": "Printer jams", "description": "Tray 2 jams on every print job."}}
_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": {"type": "object"}, "examples": routing.example(_TICKET)},
        "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
    },
}


@router.post(
    f"{COLLECTION}/imports",
    summary="Import a file or a webhook's ticket",
    status_code=202,
    responses=problems.documented(409),
    openapi_extra={"requestBody": _BODY},
)
async def start_import(
    name: Annotated[str, allowed_name("write", routing.SANDBOX_COLLECTION)],
    options: Annotated[UploadRequest, Query()],
    request: Request,
    key: Caller,
    database: Db,
) -> JobInfo:
    """The body is any file or JSON that `nearkin index` reads, whatever its content type. Needs the write role.

    The job's `result` is the account of the import. A small JSON body's job has already ended when this answers.
    """
    # FastAPI fills in the defaults, which must not replace the options that the collection remembers.
    options = UploadRequest.model_validate(options.model_dump(include=set(request.query_params)))
    if options.build:
        key.require("admin")
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise UsageError("Send the file's bytes as the body, as `curl --data-binary @FILE` does, and not as a form.")
    limit_mb = database.settings.max_import_mb
    _check_size(int(request.headers.get("content-length", 0)), limit_mb)
    try:
        async with contextmanager_in_threadpool(uploads.receiving(database.settings)) as file:
            async for chunk in request.stream():
                _check_size(file.tell() + len(chunk), limit_mb)
                await run_in_threadpool(file.write, chunk)
            return await run_in_threadpool(import_jobs.submit, database, name, options, file)
    except ClientDisconnect:
        raise ConnectionAbortedError from None


def _check_size(size: int, limit_mb: int) -> None:
    if size > limit_mb * 2**20:
        raise TooLargeError(f"The body is over {limit_mb:,} MB. Compress or split it, or raise NEARKIN_MAX_IMPORT_MB.")
