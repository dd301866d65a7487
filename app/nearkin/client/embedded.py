"""Carries out operations in this process, through the same functions as the routes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from nearkin.builds import activation
from nearkin.client.backend import Call, validated
from nearkin.importing.request import UploadRequest
from nearkin.operations import (
    builds,
    clusters,
    descriptions,
    documents,
    duplicates,
    import_jobs,
    incidents,
    jobs,
    listing,
    similar,
    stories,
    topics,
    values,
)
from nearkin.operations import map as maps
from nearkin.search.live import LiveCollection, LiveCollections
from nearkin.settings import Settings
from nearkin.store import collections
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.keys import ANYONE


class Embedded:
    """Safe to share between threads, and to use beside a server on the same data."""

    def __init__(self, settings: Settings) -> None:
        self._searchers = LiveCollections(Database.open(settings))

    def __call__(self, call: Call) -> bytes:
        result = OPERATIONS[call.route](_Scope(self._searchers, call.collection), call)
        return orjson.dumps(result, default=lambda model: model.model_dump(mode="json"))

    def close(self) -> None:
        self._searchers.retain(set())
        self._searchers.database.__exit__()


@dataclass(slots=True)
class _Scope:
    """What an operation works on. Each part is read only if it is asked for."""

    searchers: LiveCollections
    name: str

    @property
    def database(self) -> Database:
        return self.searchers.database

    @property
    def collection(self) -> Collection:
        return collections.get(self.database, self.name)

    @property
    def live(self) -> LiveCollection:
        return self.searchers.current(self.collection)


def _rename_cluster(on: _Scope, call: Any) -> object:
    clusters.rename(on.live, call.id, call.request.label)
    return clusters.detail(on.live, call.id)


def _remove_collection(on: _Scope, _call: Call) -> None:
    collections.remove(on.database, on.collection)
    activation.sweep(on.database)
    on.searchers.retain({each.id for each in collections.every(on.database)})


def _import_file(on: _Scope, call: Any) -> object:
    return import_jobs.run_now(on.database, on.name, validated(UploadRequest, call.request), Path(call.body.name))


OPERATIONS: dict[str, Callable[[_Scope, Any], object]] = {
    "POST C/similar": lambda on, call: similar.answer(on.live, call.request, time.perf_counter()),
    "POST C/similar/batch": lambda on, call: similar.answer_batch(on.live, orjson.loads(call.body)["queries"]),
    "POST C/duplicates": lambda on, call: duplicates.find_groups(on.live, call.request),
    "POST C/documents": lambda on, call: documents.add(on.database, on.name, orjson.loads(call.body)),
    "GET C/documents": lambda on, call: listing.answer(on.searchers, on.collection, call.request),
    "GET C/documents/{id}": lambda on, call: documents.get(on.database, on.collection, call.id),
    "PATCH C/documents/{id}": lambda on, call: documents.update(on.database, on.collection, call.id, call.request),
    "POST C/documents/delete": lambda on, call: documents.delete(on.database, on.collection, call.request.ids),
    "POST C/imports": _import_file,
    "GET C/values": lambda on, call: values.commonest(on.database, on.collection, call.request),
    "GET C/clusters": lambda on, call: {"clusters": clusters.listing(live := on.live), "build": live.build_id},
    "GET C/clusters/{id}": lambda on, call: clusters.detail(on.live, call.id),
    "PATCH C/clusters/{id}": _rename_cluster,
    "POST C/topics": lambda on, call: topics.answer(on.live, call.request),
    "POST C/topics/{id}/members": lambda on, call: topics.members(on.live, call.id, call.request),
    "POST C/stories": lambda on, call: stories.answer(on.live, call.request),
    "POST C/stories/{id}/members": lambda on, call: stories.members(on.live, call.id, call.request),
    "GET C/incidents": lambda on, call: incidents.answer(on.live, call.request),
    "GET C/incidents/{id}/members": lambda on, call: incidents.members(on.live, call.id, call.request),
    "GET C/map": lambda on, call: maps.overview(on.live),
    "POST C/map/places": lambda on, call: maps.places(on.live, call.request.ids),
    "POST C/builds": lambda on, call: builds.run(on.database, on.collection, call.request),
    "GET C/builds": lambda on, call: {"builds": descriptions.build_list(on.database, on.collection)},
    "POST C/builds/{id}/activate": lambda on, call: builds.activate(on.database, on.collection, call.id),
    "GET /v1/jobs": lambda on, call: {
        "jobs": jobs.recent(on.database, ANYONE, call.request.collection, call.request.kind)
    },
    "GET /v1/jobs/{id}": lambda on, call: jobs.find(on.database, call.id),
    "POST /v1/jobs/{id}/cancel": lambda on, call: jobs.cancel(on.database, call.id),
    "GET /v1/collections": lambda on, call: descriptions.listing(on.database),
    "GET C": lambda on, call: descriptions.describe(on.database, on.collection),
    "DELETE C": _remove_collection,
}
