"""The build store: a shared folder or an S3 bucket, with each build's files under its id."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from nearkin.errors import UsageError
from nearkin.settings import Settings
from nearkin_engine.errors import DamagedBuildError, MissingExtraError, UnavailableError

try:
    from obstore.exceptions import BaseError
    from obstore.store import LocalStore, S3Store
except ImportError:
    raise MissingExtraError("NEARKIN_BUILD_STORE", "s3") from None

_MARK = "nearkin-builds"
"""Tells a store that has lost a build from one that is not there, such as a folder that is not mounted."""
_PART_BYTES = 16 << 20


class BuildStore:
    """Whatever the store fails at or refuses is raised as UnavailableError."""

    def __init__(self, settings: Settings) -> None:
        self._place = settings.build_store or ""
        self._bucket = _bucket(settings) if self._place.startswith("s3://") else None

    def prepare(self) -> None:
        """Make sure that builds can be stored."""
        with self._reaching(create=True) as store:
            store.put(_MARK, b"")

    def publish(self, folder: Path, progress: Callable[[], None]) -> None:
        """Copy a build in. `progress` is called before each file, and may raise to cancel."""
        for path in filter(Path.is_file, folder.rglob("*")):
            progress()
            with self._reaching() as store:
                store.put(path.relative_to(folder.parent).as_posix(), path, chunk_size=_PART_BYTES, max_concurrency=4)
        if self._bucket is None:
            os.sync()

    def fetch(self, folder: Path) -> None:
        """Copy out, unchecked, the build that `folder` is named after."""
        with self._reaching() as store:
            names = self._names(store, folder.name)
        if not names:
            raise DamagedBuildError(f"Build {folder.name} is not in the build store. Run `nearkin index` to rebuild.")
        for name in names:
            (folder.parent / name).parent.mkdir(exist_ok=True, parents=True)
            with (folder.parent / name).open("wb") as file:
                file.writelines(self._content(name))

    def remove(self, build_id: str) -> None:
        with self._reaching() as store:
            while names := self._names(store, build_id):
                # Another machine may be removing it too, and a file that is already gone ends the call.
                with suppress(FileNotFoundError):
                    store.delete(names)
                    return

    def _content(self, name: str) -> Iterator[bytes]:
        with self._reaching() as store:
            yield from store.get(name).stream(_PART_BYTES)

    def _names(self, store: LocalStore | S3Store, build_id: str) -> list[str]:
        store.head(_MARK)
        return [entry["path"] for entry in store.list(build_id).collect()]

    @contextmanager
    def _reaching(self, *, create: bool = False) -> Iterator[LocalStore | S3Store]:
        try:
            if create and self._bucket is None:
                Path(self._place).mkdir(mode=0o700, parents=True, exist_ok=True)
            yield self._bucket or LocalStore(self._place, automatic_cleanup=True)
        except (BaseError, OSError) as error:
            if isinstance(error, FileNotFoundError) and not create:
                cause = "it lacks nearkin's files. If it is new, run `nearkin index` to fill it"
            else:
                cause = str(error).strip().partition("\n")[0][:300].rstrip(".: ")
            raise UnavailableError(
                f"The build store {self._place} is not available: {cause}. Check that it is running or mounted, "
                "and NEARKIN_BUILD_STORE and the NEARKIN_S3_* settings."
            ) from None


def _bucket(settings: Settings) -> S3Store:
    # With no keys, the library would ask the cloud's metadata service for some.
    if not (settings.s3_access_key_id and settings.s3_secret_access_key):
        raise UsageError("An s3:// build store needs NEARKIN_S3_ACCESS_KEY_ID and NEARKIN_S3_SECRET_ACCESS_KEY.")
    name, _, prefix = (settings.build_store or "").removeprefix("s3://").partition("/")
    endpoint = settings.s3_endpoint or f"https://s3.{settings.s3_region}.amazonaws.com"
    return S3Store(
        name,
        prefix=prefix.strip("/") or None,
        endpoint=endpoint.rstrip("/"),
        region=settings.s3_region,
        access_key_id=settings.s3_access_key_id,
        secret_access_key=settings.s3_secret_access_key,
        client_options={
            "allow_http": endpoint.startswith("http://"),
            "connect_timeout": "5s",
            # A large file may take long, but never stand still.
            "timeout": "24h",
            "read_timeout": "60s",
        },
        retry_config={"max_retries": 4, "retry_timeout": timedelta(seconds=20)},
    )
