"""Where builds are kept. Nothing else in the service knows a build's path.

A process that uses a build holds a shared lock on its folder, and a folder is removed only under the exclusive one.
"""

import fcntl
import os
import shutil
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from app.errors import ServiceError
from app.settings import Settings
from indexing.errors import DamagedBuildError

if TYPE_CHECKING:
    from indexing.build import Build


class BuildFolders:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def _path(self, build_id: str) -> Path:
        return self._settings.data_dir / "builds" / build_id

    @contextmanager
    def writing(self, build_id: str) -> Iterator[Path]:
        """A path, not yet existing, for a new build. The build is kept if the block ends without an error."""
        self._settings.folder("builds")
        try:
            yield self._path(build_id)
        except BaseException as error:
            self.remove(build_id, force=True)
            if isinstance(error, OSError):
                raise ServiceError(
                    f"The build could not be written: {error.strerror or error}. "
                    f"Check the free space on the disk of {self._settings.data_dir}.",
                    "write_failed",
                ) from None
            raise

    def open(self, build_id: str) -> "Build":
        """The build, checked and mapped. Its folder stays for as long as the object lives."""
        from indexing.build import Build

        descriptor = self._share(build_id)
        try:
            build = Build.open(self._path(build_id))
        except BaseException:
            os.close(descriptor)
            raise
        weakref.finalize(build, os.close, descriptor)
        return build

    @contextmanager
    def reading(self, build_id: str) -> Iterator[Path]:
        """The build's folder, unchecked, which stays until the block ends."""
        descriptor = self._share(build_id)
        try:
            yield self._path(build_id)
        finally:
            os.close(descriptor)

    def remove(self, build_id: str, *, force: bool = False) -> bool:
        """Remove a build, unless it is in use and not forced. Returns whether it is gone."""
        with suppress(FileNotFoundError):
            descriptor = os.open(self._path(build_id), os.O_RDONLY)
            try:
                if not force:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(self._path(build_id))
            except BlockingIOError:
                return False
            finally:
                os.close(descriptor)
        return not self._path(build_id).exists()

    def _share(self, build_id: str) -> int:
        try:
            descriptor = os.open(self._path(build_id), os.O_RDONLY)
        except FileNotFoundError:
            raise DamagedBuildError(
                f"The folder of build {build_id} is missing. Check NEARKIN_DATA_DIR, or run `nearkin index` to rebuild."
            ) from None
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        return descriptor
