"""A worker's background thread, which loads builds and changes ahead of the queries that need them."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from nearkin.errors import NotFoundError
from nearkin.logs import log, origin
from nearkin.search.live import LiveCollections
from nearkin.store import collections
from nearkin.store.database import Database
from nearkin_engine.decisions.warm_up import warm_up
from nearkin_engine.errors import UnavailableError

_POLL_SECONDS = 0.5


class Follower:
    """`warm` is set once the engine's kernels are loaded, and `ready` once every collection has been too."""

    def __init__(self, database: Database) -> None:
        self.searchers = LiveCollections(database, followed=True)
        self.warm = False
        self.ready = False
        self._stop = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._loop, name="follower", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop.set()
            thread.join(10)

    def _loop(self) -> None:
        warm_up()
        # The libraries' objects never die, and scanning them would add pauses to queries. Others must not pile up.
        gc.freeze()
        gc.set_threshold(2000)
        self.warm = True
        supervisor = multiprocessing.parent_process()
        pause = 0.0
        while not self._stop.wait(pause):
            if supervisor and not supervisor.is_alive():
                # An orphan would hold the port against the next server.
                os.kill(os.getpid(), signal.SIGTERM)
                return
            pause = _POLL_SECONDS
            with suppress(UnavailableError):
                if not self._follow():
                    pause *= 20

    def _follow(self) -> bool:
        """Returns whether all went well. One collection's fault never holds up the others."""
        every = collections.every(self.searchers.database)
        self.searchers.retain({collection.id for collection in every})
        sound = reached = True
        for collection in every:
            if self._stop.is_set():
                break
            try:
                self.searchers.follow(collection)
            except NotFoundError:
                continue
            except UnavailableError as error:
                log("warning", "collection_unavailable", collection=collection.name, detail=str(error))
                sound = reached = False
            except Exception as error:
                log("error", "collection_failed", collection=collection.name, **origin(error))
                sound = False
        # A replica that could not fetch its builds must get no traffic.
        self.ready |= reached
        return sound
