"""The outermost layer, in plain ASGI: request ids, load shedding, keys, the body's limit, logs and metrics."""

import asyncio
import itertools
import re
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nearkin import logs
from nearkin.api import fast_path, problems, request_counts
from nearkin.api.follower import Follower
from nearkin.api.loopback import is_loopback
from nearkin.errors import ForbiddenError, TooLargeError, UnauthorizedError, problem_of
from nearkin.operations.similar import QUICK_BYTES
from nearkin.settings import ROOT_PATH
from nearkin.store import keys
from nearkin_engine.errors import NearkinError, UnavailableError

_REQUEST_ID = re.compile(rb"[A-Za-z0-9._-]{1,64}")
_PREFIX = re.compile(ROOT_PATH.encode())
_HOST = re.compile(rb"(?:\[([0-9a-fA-F:]+)\]|([^:]+))(?::\d+)?")
_METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"))
_JSON = (b"content-type", b"application/json")
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
_STREAMED = re.compile(r"/v1/collections/[^/]+/imports")
_PROXY_HEADERS = frozenset((b"forwarded", b"via", b"x-forwarded-for", b"x-real-ip"))
_PROBES = ("/healthz", "/readyz")


class _OverloadedError(UnavailableError):
    code = "overloaded"


class _Exchange:
    """One request, and what the log will say of it."""

    __slots__ = ("_send", "collection", "headers", "id", "key", "receive", "route", "scope", "status")

    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.scope, self.receive, self._send = scope, receive, send
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        self.id = b""
        self.status = 0
        self.route = "other"
        self.collection: str | None = None
        self.key: str | None = None

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            message["headers"] = [*message["headers"], (b"x-request-id", self.id), _NO_SNIFFING]
        await self._send(message)

    async def send_json(self, body: bytes) -> None:
        self.status = 200
        headers = [_JSON, (b"content-length", b"%d" % len(body)), (b"x-request-id", self.id)]
        await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        await self._send({"type": "http.response.body", "body": body})

    async def body(self, limit: int) -> bytes:
        if int(self.headers.get(b"content-length", 0)) > limit:
            raise _too_large(limit)
        parts, size = [], 0
        while True:
            message = await self.receive()
            if message["type"] == "http.disconnect":
                raise ConnectionAbortedError
            parts.append(message["body"])
            size += len(parts[-1])
            if size > limit:
                raise _too_large(limit)
            if not message.get("more_body"):
                return b"".join(parts)

    def secret(self) -> bytes:
        scheme, _, secret = self.headers.get(b"authorization", b"").partition(b" ")
        return secret.strip() if scheme.lower() == b"bearer" else b""


class Gate:
    def __init__(self, app: ASGIApp, follower: Follower, *, auth: bool) -> None:
        self._app, self._follower, self._auth = app, follower, auth
        self._searchers = follower.searchers
        self._database = follower.searchers.database
        self._settings = self._database.settings
        self._max_body = self._settings.max_body_mb * 2**20
        # A read of SQLite never waits. PostgreSQL's do, on threads that slow requests cannot take.
        self._threads = None if self._database.file else ThreadPoolExecutor(4, "quick")
        self._id_prefix = secrets.token_hex(4).encode()
        self._serial = itertools.count(1)
        self._active = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = time.perf_counter()
        exchange = _Exchange(scope, receive, send)
        given = exchange.headers.get(b"x-request-id")
        exchange.id = (
            given if given and _REQUEST_ID.fullmatch(given) else b"%s-%x" % (self._id_prefix, next(self._serial))
        )
        self._active += 1
        try:
            await self._serve(exchange)
        except ConnectionAbortedError:
            exchange.status = 499
        except Exception as error:
            await _fail(exchange, error)
        finally:
            self._active -= 1
        _record(exchange, time.perf_counter() - started)

    async def _serve(self, exchange: _Exchange) -> None:
        scope, path = exchange.scope, exchange.scope["path"]
        if not self._auth:
            _refuse_foreign(
                exchange.headers.get(b"host", b""),
                exchange.headers.get(b"origin"),
                not _PROXY_HEADERS.isdisjoint(exchange.headers),
            )
        if self._active > self._settings.max_requests and path not in _PROBES:
            raise _OverloadedError("The server has too many requests in hand. Try again shortly.")

        body = None
        match = scope["method"] == "POST" and self._follower.warm and fast_path.PATH.fullmatch(path)
        if match and not scope["query_string"] and 0 < int(exchange.headers.get(b"content-length", 0)) <= QUICK_BYTES:
            body = await exchange.body(self._max_body)
            secret = exchange.secret() if self._auth else None
            if answered := await self._quickly(fast_path.answer, self._searchers, match[1], secret, body):
                exchange.route, exchange.collection, exchange.key = fast_path.ROUTE, match[1], answered[1]
                await exchange.send_json(answered[0])
                return

        if path.startswith(("/v1", "/metrics")):
            key = await self._quickly(self._authenticate, exchange.secret()) if self._auth else keys.ANYONE
            scope["state"]["key"] = key
            exchange.key = key.id or None
            if body is None and not _STREAMED.fullmatch(path):
                body = await exchange.body(self._max_body)
        else:
            body = b""
        await self._route(exchange, body)

    async def _route(self, exchange: _Exchange, body: bytes | None) -> None:
        """With no `body`, the route reads it from the client itself."""
        scope = exchange.scope
        forwarded = exchange.headers.get(b"x-forwarded-prefix", b"").rstrip(b"/")
        scope["root_path"] = (
            forwarded.decode() if forwarded and _PREFIX.fullmatch(forwarded) else self._settings.root_path
        )
        # A route's pattern stops at a line break, which a document's id may hold. The id is decoded again there.
        scope["path"] = scope["root_path"] + scope["path"].replace("%", "%25").replace("\n", "%0A")
        unread: list[Message] = [] if body is None else [{"type": "http.request", "body": body, "more_body": False}]

        async def replay() -> Message:
            return unread.pop() if unread else await exchange.receive()

        try:
            await self._app(scope, replay, exchange.send)
        finally:
            # The route's pattern stands for the path, which may hold a document's id.
            exchange.route = getattr(scope.get("route"), "path_format", "other")
            if exchange.status < 400:
                exchange.collection = scope.get("path_params", {}).get("collection")

    async def _quickly[T](self, work: Callable[..., T], *arguments: Any) -> T:
        if self._threads is None:
            return work(*arguments)
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)

    def _authenticate(self, secret: bytes) -> keys.Key:
        if secret and (key := keys.find(self._database, secret)):
            return key
        cause = "The key is unknown or revoked." if secret else "Send a key as `Authorization: Bearer KEY`."
        raise UnauthorizedError(f"{cause} To make one, run `nearkin keys create --role admin` on the server.")


def _too_large(limit: int) -> TooLargeError:
    return TooLargeError(f"The body is over {limit // 2**20} MB. Send less at a time, or raise NEARKIN_MAX_BODY_MB.")


@lru_cache(maxsize=64)
def _refuse_foreign(host: bytes, origin: bytes | None, proxied: bool) -> None:
    """With no key to ask for, this is what keeps other sites' pages out, by DNS rebinding or a cross-site request."""
    match = _HOST.fullmatch(host)
    is_local = match and is_loopback((match[1] or match[2]).decode("latin-1")) and not proxied
    if not is_local or origin not in (None, b"http://" + host):
        raise ForbiddenError(
            "A server without keys answers only at a loopback address, with no proxy, and only its own pages. "
            "Use http://127.0.0.1, or serve with keys.",
            "foreign_origin",
        )


async def _fail(exchange: _Exchange, error: Exception) -> None:
    if isinstance(error, NearkinError):
        body = problem_of(error)
    else:
        logs.log("error", "request_failed", request_id=exchange.id.decode(), **logs.origin(error))
        body = problems.INTERNAL
    if not exchange.status:
        await problems.respond(body)(exchange.scope, exchange.receive, exchange.send)


def _record(exchange: _Exchange, seconds: float) -> None:
    method = exchange.scope["method"] if exchange.scope["method"] in _METHODS else "other"
    request_counts.count_request(method, exchange.route, exchange.status, seconds)
    if exchange.route not in _PROBES or exchange.status != 200:
        logs.log(
            "info",
            "request",
            request_id=exchange.id.decode(),
            method=method,
            route=exchange.route,
            collection=exchange.collection,
            key_id=exchange.key,
            status=exchange.status,
            ms=round(seconds * 1000, 2),
        )
