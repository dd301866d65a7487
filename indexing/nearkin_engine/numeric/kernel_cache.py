"""Keeps compiled kernels on disk, keyed on every source that goes into them.

Numba's own cache watches only a kernel's file, although the kernels that it calls are compiled into it. It also
needs a folder that it can write to, even to read what was compiled when an image was made.
"""

import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from secrets import token_hex
from typing import Any

import numba
from numba.core import caching, serialize
from xxhash import xxh3_64_hexdigest


class _ReadOnlyLocator(caching.InTreeCacheLocator):
    """The last resort, where no folder can be written to."""

    def ensure_cache_path(self) -> None:
        pass


class _Serializer(caching.CompileResultCacheImpl):
    _locator_classes = [*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyLocator]  # noqa: RUF012


class _Files:
    """One file for each signature, so that processes that compile at the same time cannot mix them up."""

    def __init__(self, folders: list[Path], name: str, stamp: str) -> None:
        self._folders, self._name, self._stamp = folders, name, stamp.encode()

    def _path(self, folder: Path, key: tuple[Any, ...]) -> Path:
        signature, processor, _ = key
        return folder / f"{self._name}.{xxh3_64_hexdigest(repr((signature, processor)).encode())}.nbc"

    def load(self, key: tuple[Any, ...]) -> Any:
        for folder in self._folders:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                stamp, _, code = self._path(folder, key).read_bytes().partition(b"\n")
                if stamp == self._stamp:
                    return pickle.loads(code)
        return None

    def save(self, key: tuple[Any, ...], code: Any) -> None:
        path = self._path(self._folders[0], key)
        partial = path.with_suffix(f".{token_hex(4)}")
        with suppress(OSError):
            partial.write_bytes(self._stamp + b"\n" + serialize.dumps(code))  # type: ignore[no-untyped-call]
            partial.replace(path)


class KernelCache(caching.FunctionCache):
    """Writes where Numba would, and also reads what lies beside the package."""

    _impl_class = _Serializer

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        folders = [Path(self.cache_path), Path(function.__code__.co_filename).with_name("__pycache__")]
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}.{sys.implementation.cache_tag}"
        self._cache_file: Any = _Files(folders, name, f"{numba.__version__} {source_digest(function.__module__)}")


@cache
def source_digest(module: str) -> str:
    """A digest of a module's source, and of the sources that it imports from its own package, at any depth."""
    sources: dict[str, bytes] = {}
    pending = [module]
    while pending:
        if (name := pending.pop()) not in sources:
            sources[name], imported = _source_and_imports(name)
            pending += imported
    return xxh3_64_hexdigest(b"".join(sources[name] for name in sorted(sources)))


@cache
def _source_and_imports(module: str) -> tuple[bytes, list[str]]:
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    statement = rf"^from ({module.partition('.')[0]}[\w.]*) import (\([^)]*\)|.*)"
    names = []
    for origin, items in re.findall(statement, source.decode(), re.MULTILINE):
        # In `from a import b`, b may be a module too.
        names += [origin, *(f"{origin}.{item}" for item in re.findall(r"\w+", items))]
    return source, [name for name in names if name in sys.modules]
