"""Where builds are kept. Nothing else in the service knows a build's path.

A process that uses a build holds a shared lock on its manifest, and a folder is removed only under the exclusive one.
With a build store, this machine's copies are in `cache/`, and any of them can be fetched again.
"""

import fcntl
import mmap
import shutil
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from nearkin.errors import ServiceError
from nearkin.logs import log
from nearkin.settings import Settings
from nearkin.store.builds import BuildRow
from nearkin.store.locks import try_lock
from nearkin.store.scratch import scratch_folder
from nearkin_engine.builds.format import MANIFEST_FILE
from nearkin_engine.engines import collection_name
from nearkin_engine.errors import DamagedBuildError, UnavailableError

if TYPE_CHECKING:
    from nearkin.builds.remote import BuildStore
    from nearkin_engine.builds.build import Build


class BuildFolders:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._store: BuildStore | None = None
        if settings.build_store:
            from nearkin.builds import remote

            self._store = remote.BuildStore(settings)

    def _path(self, build_id: str) -> Path:
        own, cached = (self._settings.data_dir / parent / build_id for parent in ("builds", "cache"))
        return cached if (self._store or cached.exists()) and not own.exists() else own

    def must_fetch(self, build_id: str) -> bool:
        return self._store is not None and not self._path(build_id).exists()

    def cached(self) -> set[str]:
        return {folder.name for folder in self._settings.data_dir.glob("cache/*")}

    @contextmanager
    def writing(self, build_id: str, progress: Callable[[], None] = lambda: None) -> Iterator[Path]:
        """A path, not yet existing, for a new build. The build is kept if the block ends without an error.

        `progress` is called while it is copied to the build store, and may raise to cancel.
        """
        self._settings.folder(self._path(build_id).parent.name)
        try:
            if self._store:
                self._store.prepare()
            yield self._path(build_id)
            if self._store:
                self._store.publish(self._path(build_id), progress)
        except BaseException as error:
            self.remove(build_id, force=True)
            if isinstance(error, OSError):
                raise ServiceError(
                    f"The build could not be written: {error.strerror or error}. "
                    f"Check the free space on the disk of {self._settings.data_dir}.",
                    "write_failed",
                ) from None
            raise

    def open(self, build_id: str) -> Build:
        """The build, checked and mapped. Its folder stays for as long as the object lives."""
        cached = self._store is not None and build_id in self.cached()
        try:
            return self._open(build_id)
        except DamagedBuildError:
            if not cached:
                raise
        # It may be only this machine's copy that is damaged.
        self.remove(build_id, force=True)
        return self._open(build_id)

    def _open(self, build_id: str) -> Build:
        from nearkin_engine.builds.build import Build

        with ExitStack() as stack:
            build = Build.open(stack.enter_context(self.reading(build_id)), self._settings.engines)
            weakref.finalize(build, stack.pop_all().close)
        return build

    @contextmanager
    def reading(self, build_id: str) -> Iterator[Path]:
        """The build's folder, unchecked, which stays until the block ends."""
        if self._store and self.must_fetch(build_id):
            self._fetch(self._store, build_id)
        try:
            with self._manifest(build_id).open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH)
                # A mapping keeps the lock after the file is closed. A process may have far more of them than files.
                lock = mmap.mmap(file.fileno(), 1, access=mmap.ACCESS_READ, trackfd=False)
        except FileNotFoundError, ValueError:
            raise DamagedBuildError(
                f"The folder of build {build_id} is missing, or its {MANIFEST_FILE} is. Check NEARKIN_DATA_DIR and "
                "NEARKIN_BUILD_STORE, or run `nearkin index` to rebuild."
            ) from None
        with lock:
            yield self._path(build_id)

    def remove(self, build_id: str, *, force: bool = False) -> bool:
        """Remove this machine's copy, unless it is in use and not forced. Returns whether it is gone."""
        with ExitStack() as stack:
            # A build with no manifest is unfinished or lost, and nothing reads it.
            with suppress(FileNotFoundError):
                if not force and not try_lock(stack.enter_context(self._manifest(build_id).open("r+b")).fileno()):
                    return False
            with suppress(FileNotFoundError):
                shutil.rmtree(self._path(build_id))
        return not self._path(build_id).exists()

    def remove_elsewhere(self, row: BuildRow) -> None:
        """Remove what the build store and Qdrant hold of a build."""
        if self._store:
            self._store.remove(row.id)
        if not row.in_qdrant:
            return
        if server := self._settings.engines.qdrant:
            from nearkin_engine.qdrant.connection import drop

            drop(server, row.id)
        else:
            # Waiting for a Qdrant that has been given up would block `nearkin purge` for good.
            remedy = (
                f"NEARKIN_QDRANT_URL is not set. If that Qdrant still runs, delete {collection_name(row.id)} in it."
            )
            log("warning", "left_in_qdrant", build=row.id, detail=remedy)

    def _fetch(self, store: BuildStore, build_id: str) -> None:
        """A build enters the cache whole and checked. One process fetches it while the others wait."""
        from nearkin_engine.builds.build import check

        try:
            with (self._settings.folder() / "cache.lock").open("ab") as lock, scratch_folder(self._settings) as scratch:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if self.must_fetch(build_id):
                    store.fetch(scratch / build_id)
                    check(scratch / build_id)
                    shutil.move(scratch / build_id, self._settings.folder("cache") / build_id)
        except OSError as error:
            raise UnavailableError(
                f"Build {build_id} could not be fetched: {error.strerror or error}. "
                f"Check the free space on the disk of {self._settings.data_dir}."
            ) from None

    def _manifest(self, build_id: str) -> Path:
        return self._path(build_id) / MANIFEST_FILE
