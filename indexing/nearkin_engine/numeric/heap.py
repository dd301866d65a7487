"""A max-heap of whole numbers in the front of an array, for kernels."""

import numpy as np

from nearkin_engine.numeric.arrays import Floats, Ints
from nearkin_engine.numeric.kernels import int64, kernel

INDEX = 0xFFFFFFFF
"""The low half of an item, which names what the high half ranks."""

_SAMPLED_ABOVE = 48


@kernel
def sift(heap: Ints, size: int, at: int) -> None:
    """Lets the item at `at` sink to its place."""
    item = heap[at]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and heap[child + 1] > heap[child]
        if heap[child] <= item:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = item


@kernel
def heapify(heap: Ints, size: int) -> None:
    for at in range(size // 2 - 1, -1, -1):
        sift(heap, size, at)


@kernel
def pop(heap: Ints, size: int) -> int:
    """The largest item; the heap is then one shorter than `size`."""
    top = int(heap[0])
    heap[0] = heap[size - 1]
    sift(heap, size - 1, int64(0))
    return top


@kernel
def floor_of(values: Floats, wanted: int) -> float:
    """A value that about `wanted` of the values reach. It is read off a sample, which is exact for few wanted."""
    if len(values) <= wanted:
        return -np.inf
    stride = max(1, wanted // _SAMPLED_ABOVE)
    largest = np.full(wanted // stride, 1 << 62, np.int64)
    for at in range(0, len(values), stride):
        key = -int64(np.floor(values[at]))
        if key < largest[0]:
            largest[0] = key
            sift(largest, len(largest), int64(0))
    return float(-largest[0])
