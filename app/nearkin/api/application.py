"""The application that each worker runs."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from nearkin import logs
from nearkin.api import problems
from nearkin.api.follower import Follower
from nearkin.api.gate import Gate
from nearkin.api.routes import (
    builds,
    clusters,
    collections,
    documents,
    duplicates,
    events,
    health,
    imports,
    page,
    similar,
    values,
)
from nearkin.settings import Settings
from nearkin.store.database import Database

ROUTERS = (
    similar.router,
    duplicates.router,
    documents.router,
    imports.router,
    clusters.router,
    events.router,
    builds.router,
    collections.router,
    values.router,
    health.router,
    health.probes,
    page.router,
)

_DESCRIPTION = """Finds the documents most like a text, and the cluster that it belongs to.

`/v1` and `/metrics` need a key from `nearkin keys create`: press **Authorize**. The examples run on `nearkin demo`,
which needs none; those that add or delete documents use a collection of their own, `sandbox`.
Errors are `application/problem+json`, with a stable `code`."""


def create(settings: Settings, *, auth: bool) -> Gate:
    """The database must already have the current schema."""
    logs.configure(settings.log_level)
    # A query gives up the interpreter at each database row. By default a busy thread would then keep it for 5 ms.
    sys.setswitchinterval(0.0002)
    follower = Follower(Database(settings))

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        with follower.searchers.database, follower.running():
            yield

    app = FastAPIOffline(
        title="nearkin",
        version=version("nearkin"),
        description=_DESCRIPTION,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.follower = follower
    app.state.searchers = follower.searchers
    problems.install(app)
    for router in ROUTERS:
        app.include_router(router)
    return Gate(app, follower, auth=auth)
