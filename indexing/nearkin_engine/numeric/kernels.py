"""How the inner loops are compiled."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from nearkin_engine.numeric.arrays import Array
from nearkin_engine.numeric.kernel_cache import KernelCache

int64 = cast(Callable[[Any], int], np.int64)
"""Inside a kernel, Python's `int` keeps a value's narrow or unsigned type; this widens it."""


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles on first call, keeps the machine code on disk, and runs without the GIL."""
    compiled: Any = njit(nogil=True, error_model="numpy")(function)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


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
