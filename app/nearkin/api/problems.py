"""Errors as RFC 9457 problem details."""

from http import HTTPStatus
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from nearkin.errors import invalid, problem, problem_of
from nearkin_engine.errors import NearkinError

MEDIA_TYPE = "application/problem+json"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}
_MEANINGS = {
    401: "The key is missing, unknown or revoked.",
    403: "The key's role or collections do not allow this.",
    404: "There is no such collection, document, cluster, build or job.",
    409: "The present state does not allow this.",
    413: "The body is too large.",
    422: "The request is invalid.",
    503: "The service is overloaded, starting, or without its database. Retry after `Retry-After` seconds.",
}


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that can fail in these ways."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


INTERNAL = problem(500, "internal", "An unexpected error. The server's log has it under this response's X-Request-ID.")


def respond(body: dict[str, Any], headers: dict[str, str] | None = None) -> Response:
    return Response(orjson.dumps(body), body["status"], headers or _HEADERS.get(body["status"]), MEDIA_TYPE)


def install(app: FastAPI) -> None:
    """Have every error that a route or the framework raises take this form."""

    @app.exception_handler(RequestValidationError)
    async def invalid_request(_request: Request, error: RequestValidationError) -> Response:
        return respond(problem_of(invalid(error.errors())))

    @app.exception_handler(HTTPException)
    async def no_route(_request: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        detail = f"{error.detail}. The routes and their methods are listed at /docs."
        return respond(problem(error.status_code, code, detail), dict(error.headers or {}))

    @app.exception_handler(NearkinError)
    async def refused(_request: Request, error: NearkinError) -> Response:
        return respond(problem_of(error))

    @app.exception_handler(Exception)
    async def unexpected(_request: Request, _error: Exception) -> Response:
        return respond(INTERNAL)
