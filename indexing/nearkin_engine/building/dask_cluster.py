"""Runs a build's batches on a Dask cluster. Dask places them, and runs them again when a worker dies."""

import logging
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from copy import copy
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nearkin_engine.builds.format import FORMAT
from nearkin_engine.errors import InvalidOptionError, MissingExtraError, NearkinError, UnavailableError
from nearkin_engine.numeric.parallel import drawn_ahead

_CONNECT_SECONDS = 5
_WORKERLESS_SECONDS = 60
_SHAPING_LIBRARIES = ("nearkin", "pymorphy3", "PyStemmer", "simplemma")
_SAME_RELEASE = "Install the same nearkin and extras on the scheduler and on every worker."


class DaskCluster:
    """`waiting` is called every second that a result keeps the build waiting, and may raise to cancel."""

    def __init__(self, client: Any, waiting: Callable[[], None], timeout: float) -> None:
        self._client, self._waiting, self._timeout = client, waiting, timeout

    def map[Loaded, Item, Result](
        self,
        function: Callable[[Loaded, Item], Result],
        load: Callable[[Path], Loaded],
        folder: Path,
        items: Iterable[Item],
    ) -> Iterator[Result]:
        """`function(load(folder), item)` for each item, in order. Workers are sent the folder, and load it once."""
        with _translated():
            # Unlike scattered data, a task's result can be made again when every worker that held it has died.
            packed = self._client.submit(partial(copy, _PackedFolder(load, folder)), pure=False)
            threads = sum(self._client.nthreads().values())
        # Bound into the callable, an item is not searched for Dask's own objects.
        futures = (self._submit(partial(_run, function, item), packed) for item in items)
        for future in drawn_ahead(futures, 2 * max(2, threads)):
            yield self._result(future)

    def _submit(self, task: Callable[[Any], Any], packed: Any) -> Any:
        with _translated():
            return self._client.submit(task, packed, pure=False)

    def _result(self, future: Any) -> Any:
        last_with_workers = time.monotonic()
        while True:
            with _translated():
                try:
                    return future.result(timeout=1)
                except TimeoutError:
                    if self._client.nthreads():
                        last_with_workers = time.monotonic()
            if time.monotonic() - last_with_workers > self._timeout:
                raise UnavailableError(
                    f"The Dask cluster has had no worker for {self._timeout:g} seconds. Start some with "
                    "`dask worker`, or unset NEARKIN_DASK_SCHEDULER to build on this machine."
                )
            self._waiting()


@contextmanager
def connected(address: str, waiting: Callable[[], None], timeout: float = _WORKERLESS_SECONDS) -> Iterator[DaskCluster]:
    """When the block ends, the cluster forgets all that it was sent."""
    # Not at the top of the module, since importing them configures logging.
    try:
        import dask
        import distributed
    except ImportError:
        raise MissingExtraError("NEARKIN_DASK_SCHEDULER", "dask") from None

    with _unlogged(), dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        with _translated():
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        with client:
            # A worker that cannot load a task dies of it, so they are asked first.
            with _translated():
                for answer in client.run(_release, on_error="return").values():
                    if isinstance(answer, ImportError):
                        raise answer
            yield DaskCluster(client, waiting, timeout)


@contextmanager
def _unlogged() -> Iterator[None]:
    """Whatever goes wrong is raised, as one line; Dask would also log it, with its stack."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


class _PackedFolder[Loaded]:
    """A folder's files on their way to the workers. What a worker loads from them lives as long as this object."""

    def __init__(self, load: Callable[[Path], Loaded], folder: Path) -> None:
        self._load, self._release = load, _release()
        self._files = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "loaded"}

    @cached_property
    def loaded(self) -> Loaded:
        if _release() != self._release:
            raise InvalidOptionError(f"It has {_release()}, and the indexer {self._release}. {_SAME_RELEASE}")
        # Mapped files outlast their names, so nothing stays on the worker's disk.
        with tempfile.TemporaryDirectory(prefix="nearkin-") as folder:
            for name, content in self._files.items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(content)
            return self._load(Path(folder))


def _release() -> str:
    """What must be the same for two machines to make the same terms of a text."""
    return ", ".join([f"format {FORMAT}", *(f"{name} {version(name)}" for name in _SHAPING_LIBRARIES)])


def _run[Loaded, Item, Result](
    function: Callable[[Loaded, Item], Result], item: Item, packed: _PackedFolder[Loaded]
) -> Result:
    try:
        return function(packed.loaded, item)
    except NearkinError as error:
        raise InvalidOptionError(f"A Dask worker cannot do its part. {error}") from None


@contextmanager
def _translated() -> Iterator[None]:
    import distributed

    try:
        yield
    except distributed.KilledWorker:
        raise UnavailableError(
            "One batch ended several Dask workers in a row. See their logs: they may lack memory, or nearkin."
        ) from None
    except (ImportError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "deserializ" not in str(error):
            raise _unreachable(error) from None
        raise InvalidOptionError(f"The Dask cluster cannot load nearkin's tasks. {_SAME_RELEASE}") from None
    except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
        raise _unreachable(error) from None


def _unreachable(error: BaseException) -> UnavailableError:
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return UnavailableError(
        f"The Dask cluster is not available: {cause}. Start its scheduler, or unset NEARKIN_DASK_SCHEDULER to build "
        "on this machine."
    )
