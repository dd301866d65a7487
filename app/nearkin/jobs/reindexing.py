"""The build job, the same from the command line and over HTTP."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import orjson

from nearkin.builds import activation
from nearkin.builds.folders import BuildFolders
from nearkin.documents.document import normalize_key
from nearkin.documents.fields import METADATA_PREFIX
from nearkin.errors import ConflictError, NotFoundError
from nearkin.store import builds, collections, jobs
from nearkin.store.builds import BuildRow
from nearkin.store.corpus import StoredCorpus
from nearkin.store.database import Database
from nearkin.store.jobs import Job
from nearkin_engine.engines import QDRANT
from nearkin_engine.errors import DamagedBuildError, EmptyCorpusError, NearkinError, UnavailableError
from nearkin_engine.options import BuildOptions

if TYPE_CHECKING:
    from nearkin_engine.building.clustering import EarlierClusters
    from nearkin_engine.builds.manifest import Manifest

Progress = Callable[[str, float], None]
WAITING = "wait"
"""The stage reported while an earlier job of the collection has yet to end."""

_NICENESS = 10
_WAIT_SECONDS = 0.2
_REPORT_SECONDS = 0.5


def _stopped() -> ConflictError:
    return ConflictError(
        "The job was cancelled on request, by a rollback, or by its collection's removal. It activated nothing.",
        "cancelled",
    )


def lower_priority() -> None:
    """Let queries have the cores first. Threads started later inherit this."""
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, 0, max(_NICENESS, os.getpriority(os.PRIO_PROCESS, 0)))


def require_documents(collection: collections.Collection) -> None:
    if not collection.documents:
        raise EmptyCorpusError(f"{collection.name!r} has no documents to build from. Add some first.")


@contextmanager
def recorded(database: Database, job: Job) -> Iterator[None]:
    """Mark the job as failed, with the reason, if the block raises."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, NearkinError):
            reason = str(error)
        elif isinstance(error, KeyboardInterrupt | SystemExit):
            reason = "The job was interrupted. The last good build still serves; start another job."
        else:
            reason = f"The job failed with an unexpected {type(error).__name__}; its log has the stack."
        # If this fails too, the job's free lock says that it is over.
        with suppress(UnavailableError):
            jobs.abandon(database, job, "failed", reason)
        raise


def run(database: Database, job: Job, progress: Progress = lambda *_: None, *, accept_worse: bool = False) -> BuildRow:
    """Build and activate, once the collection's earlier jobs have ended. The caller has claimed the job.

    With `accept_worse`, the self-test against the active build cannot reject the new one.
    """
    try:
        with recorded(database, job), _turn(database, job, progress):
            return _build(database, job, progress, accept_worse)
    finally:
        with suppress(UnavailableError):
            activation.sweep(database, quiet=True)


@contextmanager
def _turn(database: Database, job: Job, progress: Progress) -> Iterator[None]:
    while True:
        activation.sweep(database, quiet=True)
        queue = [other for other in jobs.unfinished(database) if other.collection_id == job.collection_id]
        place = next((at for at, other in enumerate(queue) if other.id == job.id), None)
        if place is None:
            raise _stopped()
        # A job that nobody has claimed holds up nobody: there may be no server to run it.
        if not any(other.claimed for other in queue[:place]):
            with builds.try_lock(database, job.collection_id) as held:
                if held:
                    yield
                    return
        progress(WAITING, 0.0)
        time.sleep(_WAIT_SECONDS)


@contextmanager
def build_lock(database: Database, collection_id: int, progress: Progress) -> Iterator[None]:
    """Wait until no build of the collection is under way, and let none begin until the block ends."""
    while True:
        with builds.try_lock(database, collection_id) as held:
            if held:
                yield
                return
        progress(WAITING, 0.0)
        time.sleep(_WAIT_SECONDS)


def _build(database: Database, job: Job, progress: Progress, accept_worse: bool) -> BuildRow:
    database.settings.require_extras()
    folders, engines = BuildFolders(database.settings), database.settings.engines
    with database.write() as connection:
        collection = collections.lock(connection, job.collection_id)
        require_documents(collection)
        asked = orjson.loads(collection.build_options) | orjson.loads(job.options)
        if "predict" in asked:
            keys = (normalize_key(key).removeprefix(METADATA_PREFIX) for key in asked["predict"])
            asked["predict"] = list(dict.fromkeys(filter(None, keys)))
        if asked.get("ann") == QDRANT:
            engines.require_qdrant()
        row = builds.begin(connection, collection, asked)
        if not jobs.advance(connection, job.id, status="running", started_at=row.created_at):
            raise _stopped()

    from nearkin_engine.building import builder

    report = _Reporter(database, job, builder.STAGES, progress)
    history, keep_model = builds.from_active(database, collection), _keeps_pause(job, collection)
    # A collection can leave a Qdrant that is gone for good.
    within_reach = [each for each in history if engines.qdrant or not each.in_qdrant]
    try:
        with folders.writing(row.id, lambda: report(builder.STAGES[-1], 1.0)) as folder:
            earlier, previous = activation.load_first_valid(database, within_reach)
            salvaged = _salvage(folders, history[0], earlier, row) if history and not (keep_model and earlier) else None
            manifest = builder.build(
                StoredCorpus(database, collection),
                folder,
                BuildOptions(**asked),
                previous=previous,
                salvaged=salvaged,
                accept_worse=accept_worse,
                retrain=job.retrain,
                recluster=job.recluster,
                keep_model=keep_model,
                # Rows that are reused keep their dates as the earlier zone read them.
                reuse_rows=earlier is not None and earlier.timezone == row.timezone,
                first_cluster_id=collection.next_cluster_id,
                engines=engines,
                progress=report,
            )
        return _activate(database, job, row, manifest)
    except ConflictError:
        # If the collection was removed, the build's row may have been swept before its files were all stored.
        with suppress(UnavailableError):
            folders.remove_elsewhere(row)
        raise


def _salvage(folders: BuildFolders, active: BuildRow, loaded: BuildRow | None, new: BuildRow) -> EarlierClusters | None:
    """The clusters of an active build that could not be loaded, unless they are to be found afresh anyway."""
    from nearkin_engine.building.clustering import EarlierClusters

    old, asked = (BuildOptions(**orjson.loads(row.options)) for row in (active, new))
    if loaded is active or (old.clusters, old.seed) != (asked.clusters, asked.seed):
        return None
    with suppress(DamagedBuildError), folders.reading(active.id) as folder:
        return EarlierClusters.salvaged(folder, active.trained_at)
    return None


def _keeps_pause(job: Job, collection: collections.Collection) -> bool:
    return bool(job.automatic and collection.paused)


def _activate(database: Database, job: Job, row: BuildRow, manifest: Manifest) -> BuildRow:
    row = row._replace(state="ready", manifest=manifest.model_dump_json())
    with database.write() as connection:
        try:
            collection = collections.lock(connection, job.collection_id)
        except NotFoundError:
            raise _stopped() from None
        done = {"status": "succeeded", "stage": None, "progress": 1.0, "build_id": row.id, "finished_at": time.time()}
        if not jobs.advance(connection, job.id, **done):
            raise _stopped()
        paused, replaced = _keeps_pause(job, collection), builds.find_ready(connection, collection.build_id)
        # A rollback from a build of the pause would only lead to another with the same model.
        replaces = replaced.facts["replaces"] if replaced and replaced.during_pause else collection.build_id
        row = row.with_facts(replaces=replaces, during_pause=paused)
        builds.amend(connection, row.id, state=row.state, manifest=row.manifest)
        collections.amend(
            connection,
            collection.id,
            build_id=row.id,
            build_options=row.options,
            next_cluster_id=max(collection.next_cluster_id, manifest.next_cluster_id),
            paused=paused,
            failures=0,
            retry_at=0.0,
        )
        builds.discard_old(connection, row, database.settings.keep_builds)
    return row


class _Reporter:
    """Writes progress to the job's row now and then, and learns there of a cancellation."""

    def __init__(self, database: Database, job: Job, stages: tuple[str, ...], onward: Progress) -> None:
        self._database, self._job, self._stages, self._onward = database, job, stages, onward
        self._stage, self._due, self._done = "", 0.0, 0.0

    def __call__(self, stage: str, fraction: float) -> None:
        if stage != self._stage or time.monotonic() >= self._due:
            self._done = max(self._done, (self._stages.index(stage) + fraction) / len(self._stages))
            with suppress(UnavailableError), self._database.write() as connection:
                if not jobs.advance(connection, self._job.id, stage=stage, progress=min(self._done, 0.99)):
                    raise _stopped()
            self._stage, self._due = stage, time.monotonic() + _REPORT_SECONDS
        self._onward(stage, fraction)
