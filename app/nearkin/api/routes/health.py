"""Probes and metrics."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from nearkin.api import metrics, problems, routing
from nearkin.api.routing import Caller, Db, Searchers
from nearkin_engine.errors import UnavailableError

probes = APIRouter(tags=["operations"], responses=problems.documented(403))
router = routing.router("operations")


class Health(BaseModel):
    status: Literal["ok"]


@probes.get("/healthz", summary="Is the process alive?")
async def healthz() -> Health:
    """Answers as soon as the worker runs, whatever the state of the database. It needs no key."""
    return Health(status="ok")


@probes.get("/readyz", summary="Can it answer at full speed?", responses=problems.documented(503))
def readyz(request: Request, database: Db) -> Health:
    """200 once the worker has loaded every collection, for as long as the database answers. It needs no key."""
    database.ping()
    if not request.app.state.follower.ready:
        raise UnavailableError("The worker is still loading its builds. Try again shortly.")
    return Health(status="ok")


@router.get("/metrics", summary="Prometheus metrics", response_class=PlainTextResponse)
def read_metrics(searchers: Searchers, key: Caller) -> Response:
    """Requests across all of this server's workers, and the state of each collection that the key may read."""
    return Response(metrics.exposition(searchers, key), media_type="text/plain; version=0.0.4; charset=utf-8")
