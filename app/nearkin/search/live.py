"""Searchers that follow the database: one for each collection in each process."""

import threading
import time
from collections.abc import Mapping
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import orjson

from nearkin.builds import activation
from nearkin.builds.folders import BuildFolders
from nearkin.documents import filters
from nearkin.logs import log
from nearkin.search.field_values import FieldValues
from nearkin.store import builds, collections, corpus
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin_engine.decisions.decider import Decider
from nearkin_engine.errors import UnavailableError
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Condition
from nearkin_engine.search.searcher import Searcher

_BATCH = 200
_QUICK_CHANGES, _QUICK_BYTES = 16, 32_768
_SLOW_TO_LOAD = 50_000
"""From this many documents a new build is loaded behind the old one, which answers meanwhile."""
_RETRY_SECONDS = 5


class Head(NamedTuple):
    """What a searcher must have caught up with: the part of a collection's row that each query reads."""

    id: int
    change: int
    revision: int
    build_id: str | None

    @classmethod
    def of(cls, collection: Collection) -> Head:
        return cls(collection.id, collection.change, collection.revision, collection.build_id)


class LiveCollection:
    """One build of a collection, with the changes since it applied.

    `build_id` is the build that serves. It is not `wanted`, the active one, if that was found damaged.
    """

    def __init__(self, database: Database, collection: Collection) -> None:
        row, build = activation.load_first_valid(database, builds.from_active(database, collection))
        options = BuildOptions(**orjson.loads(row.options if row else collection.build_options))
        self.database = database
        self.collection_id = collection.id
        self.wanted = collection.build_id
        self.build_id = row.id if row else None
        # A build read its dates in one zone, and so must the filters and the changes that join it.
        self.zone = ZoneInfo(row.timezone) if row else collection.zone
        self.searcher = Searcher(build) if build else Searcher(None, options)
        self.decider = Decider(self.searcher)
        self.field_values = FieldValues(database, collection.id, self.zone)
        self.predicted_keys = options.predict
        self.is_light = options.encoder is None and options.normalizer != "mystem" and not (row and row.in_qdrant)
        """Whether a short query takes well under a millisecond of this process, and waits for nothing."""
        self.change = self.searcher.change
        self.revision = -1
        self._keys: frozenset[str] = frozenset()
        self._names: dict[int, str] = {}
        self._lock = threading.Lock()

    def catch_up(self, head: Head) -> None:
        """Apply every change up to the head's, at least."""
        if self.change >= head.change and self.revision >= head.revision:
            return
        with self._lock:
            if self.revision < head.revision:
                self._keys = frozenset(collections.metadata_keys(self.database, head.id))
                self._names = collections.cluster_names(self.database, head.id)
                self.revision = head.revision
            self._apply(head.change)

    def catch_up_quickly(self, head: Head) -> bool:
        """Catch up only if that takes a few milliseconds at most."""
        if self.revision < head.revision or head.change - self.change > _QUICK_CHANGES:
            return False
        if self.change >= head.change:
            return True
        if corpus.bytes_after(self.database, head.id, self.change) > _QUICK_BYTES or not self._lock.acquire(False):
            return False
        try:
            return self._apply(head.change, once=True)
        finally:
            self._lock.release()

    def _apply(self, least: int, *, once: bool = False) -> bool:
        # Reading stops only at a short batch: a version up to `least` may since have been replaced by a later one.
        at = self.change
        while self.change < least:
            batch = corpus.changes_after(
                self.database, self.collection_id, at, self.zone, _BATCH, deletions_only=self.searcher.stale
            )
            if batch:
                self.searcher.apply(batch)
                for id in {change.id for change in batch}.intersection(self.searcher.snapshot.unreadable):
                    log("warning", "document_unreadable", collection_id=self.collection_id, document=id)
                at = batch[-1].change
            if len(batch) < _BATCH:
                self.change = max(at, least)
            elif once:
                return False
        return True

    @property
    def metadata_keys(self) -> frozenset[str]:
        """The keys that documents have held."""
        return self._keys

    def conditions(self, given: Mapping[str, Any] | None) -> tuple[Condition, ...]:
        return filters.conditions(given, self._keys, self.zone) if given else ()

    def label(self, cluster_id: int) -> str:
        """The name that a user gave the cluster, or else the build's label."""
        return self._names.get(cluster_id) or self.searcher.cluster(cluster_id)[0]


class LiveCollections:
    """Safe to share between threads. A searcher that is replaced lives on until its last query ends."""

    def __init__(self, database: Database, *, followed: bool = False) -> None:
        """With `followed`, the caller undertakes to call `follow` every second or so."""
        self.database = database
        self._followed = followed
        self._folders = BuildFolders(database.settings)
        self._live: dict[int, LiveCollection] = {}
        self._loading: dict[int, threading.Lock] = {}
        self._later: dict[int, tuple[str | None, float]] = {}

    def current(self, collection: Collection) -> LiveCollection:
        """A searcher that has every change acknowledged before `collection` was read. It may have to be loaded."""
        head = Head.of(collection)
        live = self._serving(head) or self._keep_serving(collection) or self._load(collection.id)
        live.catch_up(head)
        return live

    def if_ready(self, head: Head) -> LiveCollection | None:
        """The same, if it needs no slow work."""
        live = self._serving(head)
        return live if live and live.is_light and live.catch_up_quickly(head) else None

    def follow(self, collection: Collection) -> None:
        """Load the active build and the latest changes, so that queries need not."""
        live = self._live.get(collection.id)
        if live is None or not _fits(live, collection):
            live = self._load(collection.id)
        live.catch_up(Head.of(collection))

    def retain(self, collection_ids: set[int]) -> None:
        """Let go of the collections that have been removed."""
        for table in (self._live, self._loading, self._later):
            for collection_id in table.keys() - collection_ids:
                table.pop(collection_id, None)

    def _waits(self, collection: Collection) -> bool:
        """Whether the active build was out of reach a moment ago."""
        build_id, not_before = self._later.get(collection.id, (None, 0.0))
        return build_id == collection.build_id and time.monotonic() < not_before

    def _serving(self, head: Head) -> LiveCollection | None:
        live = self._live.get(head.id)
        if live is None or live.wanted == head.build_id:
            return live
        later = self._later.get(head.id)
        return live if later and later[0] == head.build_id else None

    def _keep_serving(self, collection: Collection) -> LiveCollection | None:
        """The old searcher, if the new build is large or has to be fetched. A rollback is never put off."""
        live = self._live.get(collection.id)
        if not (self._followed and live and live.build_id) or collection.build_id is None:
            return None
        if collection.documents < _SLOW_TO_LOAD and not self._folders.must_fetch(collection.build_id):
            return None
        if [row.id for row in builds.ready(self.database, collection.id)[:1]] != [collection.build_id]:
            return None
        if self._later.get(collection.id, (None,))[0] != collection.build_id:
            self._later[collection.id] = (collection.build_id, 0.0)
        return live

    def _load(self, collection_id: int) -> LiveCollection:
        with self._loading.setdefault(collection_id, threading.Lock()):
            # Read afresh, or a request that has waited here could bring back a build that has been replaced.
            collection = collections.by_id(self.database, collection_id)
            old = self._live.get(collection_id)
            if old and (_fits(old, collection) or self._waits(collection)):
                return old
            try:
                live = LiveCollection(self.database, collection)
            except UnavailableError as error:
                if old is None:
                    raise
                log("warning", "build_unavailable", collection=collection.name, detail=str(error))
                self._later[collection_id] = (collection.build_id, time.monotonic() + _RETRY_SECONDS)
                return old
            if live.build_id is None and collections.by_id(self.database, collection_id).build_id != live.wanted:
                # The build was replaced and discarded between the two reads.
                collection = collections.by_id(self.database, collection_id)
                live = LiveCollection(self.database, collection)
            live.catch_up(Head.of(collection))
            self._live[collection_id] = live
            self._later.pop(collection_id, None)
            log("info", "build_loaded", collection=collection.name, build=live.build_id)
            return live


def _fits(live: LiveCollection, collection: Collection) -> bool:
    return live.wanted == collection.build_id and (live.build_id is not None or live.zone.key == collection.timezone)
