"""Ragged rows: flat arrays cut into runs by an array of offsets."""

from collections.abc import Sequence

import numpy as np

from nearkin_engine.numeric.arrays import Array, Ints, offsets_of
from nearkin_engine.numeric.kernels import kernel


def take_runs(rows: Ints, offsets: Ints, *arrays: Array) -> list[Array]:
    """The offsets and the arrays of the chosen rows. Consecutive rows are not copied."""
    if len(rows) and (np.diff(rows) == 1).all():
        bounds = offsets[rows[0] : rows[-1] + 2]
        return [bounds - bounds[0], *(array[bounds[0] : bounds[-1]] for array in arrays)]
    starts = offsets[rows]
    bounds = offsets_of(offsets[rows + 1] - starts)
    return [
        bounds,
        *(_gather(a.view(np.uint8), starts * a.itemsize, bounds * a.itemsize).view(a.dtype) for a in arrays),
    ]


def join_runs(parts: Sequence[Sequence[Array]]) -> list[Array]:
    """Each part is its offsets and then its arrays; so is the result."""
    offsets, *arrays = zip(*parts, strict=True)
    return [offsets_of(np.concatenate([np.diff(part) for part in offsets])), *map(np.concatenate, arrays)]


@kernel
def _gather(source: Array, starts: Ints, bounds: Ints) -> Array:
    gathered = np.empty(bounds[-1], np.uint8)
    for run in range(len(starts)):
        target, origin = gathered[bounds[run] : bounds[run + 1]], source[starts[run] :]
        for i in range(len(target)):
            target[i] = origin[i]
    return gathered
