"""The service's errors. Each has a stable code and the HTTP status that reports it."""

from collections.abc import Iterable, Mapping, Sequence
from http import HTTPStatus
from itertools import chain
from typing import Any

from nearkin_engine.errors import InvalidOptionError, NearkinError, UnavailableError


class ServiceError(NearkinError):
    """An error whose code is chosen where it is raised."""

    status = 409

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        if code:
            self.code = code


class UsageError(ServiceError):
    """A wrong call: exit status 2 on the command line."""

    status = 422
    code = "invalid_request"


class UnauthorizedError(ServiceError):
    status = 401
    code = "unauthorized"


class ForbiddenError(ServiceError):
    status = 403
    code = "forbidden"


class NotFoundError(ServiceError):
    status = 404
    code = "not_found"


class ConflictError(ServiceError):
    """A valid request that the present state does not allow."""

    status = 409
    code = "conflict"


class TooLargeError(ServiceError):
    status = 413
    code = "too_large"


def listed(names: Iterable[str], most: int = 30) -> str:
    """Names for a message, sorted and cut short."""
    return cut_list(sorted(names), most)


def cut_list(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def invalid(errors: Sequence[Mapping[str, Any]], within: str = "") -> UsageError:
    """Pydantic's findings as one error that says where and why, and never repeats the input."""
    findings = []
    for error in errors[:5]:
        path = [str(part)[:80] for part in error["loc"]]
        if not within and len(path) > 1 and path[0] in ("body", "query", "path"):
            del path[0]
        place = ".".join(filter(None, [within, *path]))
        reason = "no such field" if error["type"] == "extra_forbidden" else error["msg"].removeprefix("Value error, ")
        findings.append(f"{place}: {reason}" if place else reason)
    return UsageError("; ".join(findings) + ".")


def problem(status: int, code: str, detail: str) -> dict[str, Any]:
    return {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}


def problem_of(error: NearkinError) -> dict[str, Any]:
    if isinstance(error, ServiceError):
        status = error.status
    else:
        status = 503 if isinstance(error, UnavailableError) else 422 if isinstance(error, InvalidOptionError) else 409
    return problem(status, error.code, str(error))


def error_of(status: int, code: str, detail: str) -> NearkinError:
    """The reverse of `problem_of`, for a client."""
    families = (*NearkinError.__subclasses__(), *ServiceError.__subclasses__())
    by_code = (kind for kind in families if kind.code == code)
    by_status = (kind for kind in ServiceError.__subclasses__() if kind.status == status)
    kind = next(chain(by_code, by_status), UnavailableError if status >= 500 else ServiceError)
    # Not through `__init__`, where a family may compose a message of its own.
    error = kind.__new__(kind, detail)
    error.code = code
    return error
