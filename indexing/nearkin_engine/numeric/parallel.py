"""Runs a function over batches on all cores. The kernels and ONNX Runtime release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor


def cores() -> int:
    return min(16, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def map_ahead[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The results in order. Items are drawn, in the caller's thread, only a little ahead of them."""
    with ThreadPoolExecutor(cores()) as executor:
        for future in drawn_ahead((executor.submit(function, item) for item in items), cores()):
            yield future.result()


def drawn_ahead[Item](items: Iterable[Item], ahead: int) -> Iterator[Item]:
    """Each item, once `ahead` more have been drawn or there are no more."""
    drawn: deque[Item] = deque()
    for item in items:
        drawn.append(item)
        if len(drawn) > ahead:
            yield drawn.popleft()
    while drawn:
        yield drawn.popleft()
