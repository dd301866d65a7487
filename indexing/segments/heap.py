"""A max-heap of whole numbers in the front of an array, for kernels."""

from indexing.arrays import Ints
from indexing.kernels import int64, kernel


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
