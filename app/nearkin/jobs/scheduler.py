"""Starts a process for each queued job, and queues a rebuild when changes pile up. Any number may run at once."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from nearkin.builds import activation
from nearkin.builds.folders import BuildFolders
from nearkin.errors import NotFoundError
from nearkin.jobs.uploads import ImportRunner
from nearkin.logs import log, origin
from nearkin.store import builds, collections, jobs
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin_engine.errors import UnavailableError

_POLL_SECONDS = 0.5
_STOP_SECONDS = 5
_SWEEP_RETRY_SECONDS = 10
_FEWEST_CHANGES = 500


def is_due(collection: Collection, built_change: int, unfit: bool, rebuild_after: int, now: float) -> bool:
    """Whether to rebuild unasked: after a tenth of the documents have changed, within bounds, or if `unfit`."""
    if not rebuild_after or not collection.documents or now < collection.retry_at:
        return False
    enough = min(rebuild_after, max(_FEWEST_CHANGES, collection.documents // 10))
    return unfit or collection.change - built_change >= enough


class Scheduler:
    def __init__(self, database: Database, environment: Mapping[str, str]) -> None:
        """Jobs get `environment`, which should not be the single-threaded one of the API's workers."""
        self._database = database
        self._environment = {**environment, **database.settings.environment()}
        self._processes: dict[jobs.Job, subprocess.Popen[bytes]] = {}
        self._imports = ImportRunner(database, self._environment)
        self._next_sweep = 0.0
        # Wrong settings for the store are raised here, and not in the thread.
        database.settings.require_extras()
        BuildFolders(database.settings)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Schedule in a thread until the block ends, then stop the jobs that were started."""
        stop = threading.Event()
        thread = threading.Thread(target=self._loop, args=(stop,), name="scheduler", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(_STOP_SECONDS)
            processes = [*self._processes.values(), *self._imports.processes.values()]
            for process in processes:
                process.terminate()
            for process in processes:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_STOP_SECONDS)
                process.kill()

    def _loop(self, stop: threading.Event) -> None:
        pause = 0.0
        while not stop.wait(pause):
            pause = 10 * _POLL_SECONDS
            try:
                self.tick()
                pause = _POLL_SECONDS
            except UnavailableError as error:
                log("warning", "scheduler_waiting", detail=str(error))
            except Exception as error:
                log("error", "scheduler_failed", **origin(error))

    def tick(self) -> None:
        self._collect()
        importing = self._imports.tick()
        if time.monotonic() >= self._next_sweep and not activation.sweep(self._database):
            self._next_sweep = time.monotonic() + _SWEEP_RETRY_SECONDS
        self._queue_rebuilds(importing)
        self._start()

    def _collect(self) -> None:
        for job, process in list(self._processes.items()):
            if (status := process.poll()) is not None:
                # A process that dies before it claims its job would otherwise be started for ever.
                with suppress(NotFoundError):
                    if status and not jobs.get(self._database, job.id).claimed:
                        jobs.abandon(self._database, job, "failed", jobs.DIED)
                del self._processes[job]

    def _queue_rebuilds(self, importing: set[str]) -> None:
        """`importing` names the collections that would be built from half an import."""
        every = collections.every(self._database)
        busy = {job.collection_id for job in jobs.unfinished(self._database)}
        active = builds.active(self._database)
        for collection in every:
            row = active.get(collection.id)
            # Only retraining renews an outdated build, and a pause stops retraining.
            unfit = row is not None and bool(row.damage or (row.outdated and not collection.paused))
            due = is_due(
                collection, row.change if row else 0, unfit, self._database.settings.rebuild_after, time.time()
            )
            if due and collection.id not in busy and collection.name not in importing:
                with suppress(NotFoundError):
                    jobs.enqueue_automatic(self._database, collection)

    def _start(self) -> None:
        waiting = jobs.unfinished(self._database)
        busy = {job.collection_id for job in (*self._processes, *filter(lambda job: job.claimed, waiting))}
        for job in waiting:
            if job.collection_id not in busy and len(self._processes) < self._database.settings.build_processes:
                busy.add(job.collection_id)
                # -P keeps a folder called `nearkin` in the working directory from standing in for this package.
                command = [sys.executable, "-P", "-m", "nearkin.jobs", job.id]
                self._processes[job] = subprocess.Popen(command, env=self._environment, stdin=subprocess.DEVNULL)
