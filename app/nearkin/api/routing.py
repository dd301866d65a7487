"""What every router shares: strict JSON bodies, the caller's key, and the collection in the path."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, Path, Request, Response, Security, params
from fastapi.concurrency import run_in_threadpool
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from nearkin import limits
from nearkin.api import bodies, problems
from nearkin.errors import UsageError, listed
from nearkin.search.live import LiveCollection, LiveCollections
from nearkin.store import collections
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.keys import Key, Role

COLLECTION = "/v1/collections/{collection}"
EXAMPLE_COLLECTION = "tickets"
SANDBOX_COLLECTION = "sandbox"
"""The examples that add or delete work here, so that trying them harms nothing."""
_SMALL_BODY = 32_768

# The gate checks the key before it reads a body. This tells OpenAPI, and so Swagger's Authorize button.
_bearer = HTTPBearer(scheme_name="key", description="From `nearkin keys create`.", auto_error=False)


class _StrictRoute(APIRoute):
    """Refuses unknown query parameters, and reads a declared body as JSON, whatever its content type."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()
        parameters = get_flat_params(self.dependant)
        # The fields of a model that stands for the query are marked as nothing in particular.
        known = {each.alias for each in parameters if not isinstance(each.field_info, params.Path | params.Header)}

        async def handle(request: Request) -> Response:
            if self.path.startswith("/v1") and (unknown := request.query_params.keys() - known):
                takes = f"This route takes: {listed(known)}" if known else "This route takes none"
                raise UsageError(f"There is no query parameter {min(unknown)[:80]!r}. {takes}.")
            if self.body_field is None:
                return await handler(request)
            headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
            request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
            parsed = _ParsedRequest(request.scope, request.receive)
            await parsed.parse(holds_documents=self.path_format.endswith(("/documents", "/documents/{id}")))
            return await handler(parsed)

        return handle


class _ParsedRequest(Request):
    async def parse(self, *, holds_documents: bool) -> None:
        body = await self.body()
        parse = partial(bodies.parse, body, holds_documents=holds_documents)
        self._parsed = parse() if len(body) <= _SMALL_BODY else await run_in_threadpool(parse)

    async def json(self) -> Any:
        return self._parsed


def router(tag: str) -> APIRouter:
    """A router for routes that need a key."""
    return APIRouter(
        tags=[tag],
        route_class=_StrictRoute,
        dependencies=[Security(_bearer)],
        responses=problems.documented(401, 403, 404, 413, 422, 503),
    )


def json_response(content: object) -> Response:
    """Plain data as it is. The route's `response_model` then only documents it."""
    return Response(orjson.dumps(content), media_type="application/json")


def example(value: object) -> dict[str, Any]:
    """The `openapi_examples` of a parameter or body, which runs as it stands on the demo."""
    return {"demo": {"summary": "On the demo", "value": value}}


async def _searchers(request: Request) -> LiveCollections:
    searchers: LiveCollections = request.app.state.searchers
    return searchers


Searchers = Annotated[LiveCollections, Depends(_searchers)]


async def _database(searchers: Searchers) -> Database:
    return searchers.database


async def _caller(request: Request) -> Key:
    key: Key = request.state.key
    return key


Db = Annotated[Database, Depends(_database)]
Caller = Annotated[Key, Depends(_caller)]


def allowed_name(role: Role, shown: str = EXAMPLE_COLLECTION) -> Any:
    """A dependency: the name in the path, once the key is known to have this role in that collection."""
    parameter = Path(pattern=f"^{limits.COLLECTION_NAME}$", openapi_examples=example(shown))

    async def name(collection: Annotated[str, parameter], key: Caller) -> str:
        key.require(role, collection)
        return collection

    return Depends(name)


def allowed_collection(role: Role, shown: str = EXAMPLE_COLLECTION) -> Any:
    """The same, for a collection that must exist."""

    def collection(name: Annotated[str, allowed_name(role, shown)], database: Db) -> Collection:
        return collections.get(database, name)

    return Depends(collection)


Readable = Annotated[Collection, allowed_collection("read")]
Writable = Annotated[Collection, allowed_collection("write")]
WritableSandbox = Annotated[Collection, allowed_collection("write", SANDBOX_COLLECTION)]
Administered = Annotated[Collection, allowed_collection("admin")]


def _live(name: Annotated[str, allowed_name("read")], searchers: Searchers) -> LiveCollection:
    return searchers.current(collections.get(searchers.database, name))


Live = Annotated[LiveCollection, Depends(_live)]
"""The collection's searcher, with every acknowledged write applied, for a caller who may read it."""
