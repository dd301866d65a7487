"""The bodies of imports over HTTP, on the disk of the machine that received them, which also reads them.

A body never enters the database or the build store, since it may hold columns that are not to be stored. It arrives in
a scratch folder, waits in `uploads/` under its job's id, and is removed when that job ends, however it ends.
"""

import errno
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nearkin.settings import Settings
from nearkin.store import import_jobs
from nearkin.store.database import Database
from nearkin.store.import_jobs import ImportJob
from nearkin.store.scratch import clear_abandoned, scratch_folder
from nearkin_engine.errors import UnavailableError

LOST_SECONDS = 600
"""A queued job fails once no machine has claimed to hold its upload for this long."""
_LOST = "The server that held the upload has gone away. Nothing was stored; send the file again."
_FOLDER = "uploads"
_UPKEEP_SECONDS = 10
_PROCESSES = 2


def path(settings: Settings, job_id: str) -> Path:
    return settings.data_dir / _FOLDER / job_id


def held(settings: Settings) -> set[str]:
    """The ids of the jobs whose uploads this machine has."""
    return {each.name for each in (settings.data_dir / _FOLDER).glob("*")}


@contextmanager
def receiving(settings: Settings) -> Iterator[BinaryIO]:
    """A file to write a body to. Unless it is queued, it is removed when the block or the process ends."""
    try:
        with scratch_folder(settings) as folder, (folder / "body").open("w+b") as file:
            yield file
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise UnavailableError(
            "The server's disk has no room for the upload. Free some space, then try again."
        ) from None


def enqueue(database: Database, job: ImportJob, file: BinaryIO) -> None:
    """Queue the job, with a file from `receiving` as its upload. Both then outlast a crash."""
    os.fsync(file.fileno())
    folder = os.open(database.settings.folder(_FOLDER), os.O_RDONLY)
    try:
        # In this order, since an upload that has no job is swept away.
        import_jobs.add(database, job)
        os.rename(file.name, job.id, dst_dir_fd=folder)
        os.fsync(folder)
    finally:
        os.close(folder)


def sweep(database: Database) -> None:
    """Fail the imports whose process has died, and remove this machine's copies of the files of those that ended."""
    import_jobs.reap(database)
    # Listed before the jobs, so that an upload which arrives meanwhile is not taken for a leftover.
    if (here := held(database.settings)) and (ended := here - {job.id for job in import_jobs.unfinished(database)}):
        for job_id in ended:
            path(database.settings, job_id).unlink(missing_ok=True)
        clear_abandoned(database.settings)


class ImportRunner:
    """Starts processes for the uploads that this machine holds, and removes what ended jobs have left."""

    def __init__(self, database: Database, environment: Mapping[str, str]) -> None:
        self._database, self._environment = database, environment
        self.processes: dict[ImportJob, subprocess.Popen[bytes]] = {}
        """By the job that each began with. It goes on with the other queued jobs of that collection."""
        self._next_upkeep = 0.0

    def tick(self) -> set[str]:
        """Returns the names of the collections into which an import is running, on any machine."""
        database = self._database
        self._collect()
        sweep(database)
        here, unfinished = held(database.settings), import_jobs.unfinished(database)
        queued = [job for job in unfinished if job.status == "queued"]
        if time.monotonic() >= self._next_upkeep:
            self._keep_up(queued, here)
        running = {job.collection for job in unfinished if job.status == "running"}
        self._start([job for job in queued if job.id in here], running)
        return running

    def _collect(self) -> None:
        for job, process in list(self.processes.items()):
            if status := process.poll():
                # A process that dies before it claims its job would otherwise be started for ever.
                import_jobs.fail(self._database, job.id, "queued", import_jobs.DIED)
            if status is not None:
                del self.processes[job]

    def _keep_up(self, queued: list[ImportJob], here: set[str]) -> None:
        clear_abandoned(self._database.settings)
        import_jobs.forget_old(self._database)
        import_jobs.mark_seen(self._database, [job.id for job in queued if job.id in here])
        for job in queued:
            if job.id not in here and job.seen_at < time.time() - LOST_SECONDS:
                import_jobs.fail(self._database, job.id, "queued", _LOST)
        self._next_upkeep = time.monotonic() + _UPKEEP_SECONDS

    def _start(self, queued: list[ImportJob], running: set[str]) -> None:
        busy = running | {job.collection for job in self.processes}
        for job in queued:
            if job.collection not in busy and len(self.processes) < _PROCESSES:
                busy.add(job.collection)
                command = [sys.executable, "-P", "-m", "nearkin.operations.import_process", job.id]
                self.processes[job] = subprocess.Popen(command, env=self._environment, stdin=subprocess.DEVNULL)
