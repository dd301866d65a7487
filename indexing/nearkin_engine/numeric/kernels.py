"""How the inner loops are compiled."""

import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import intrinsic
from xxhash import xxh3_64_hexdigest

from nearkin_engine.numeric.arrays import Array

int64 = cast(Callable[[Any], int], np.int64)
"""Inside a kernel, Python's `int` keeps a value's narrow or unsigned type; this widens it."""


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles on first call, keeps the machine code on disk, and runs without the GIL."""
    compiled: Any = njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _SourceKeyedCache(function)
    return cast(Function, compiled)


class _SourceKeyedCache(FunctionCache):
    """Numba's own cache watches only a kernel's file, although the kernels that it calls are compiled into it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        stamp = source_digest(function.__module__)
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, stamp)  # type: ignore[no-untyped-call]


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


def _prefetch(_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")  # type: ignore[no-untyped-call]
        for_reading, all_levels, data_cache = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        builder.call(function, [address, for_reading, all_levels, data_cache])

    return types.void(array, types.int64), generate


prefetch = cast(Callable[[Array, int], None], intrinsic(_prefetch))
"""Inside a kernel, starts loading the array's element at a flat index into the cache."""
