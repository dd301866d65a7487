"""Counts of requests that a server's workers share through files.

Each worker maps one small file for each method, route and status, and is its only writer. Counting a request is then
two additions in memory, and the counts of a worker that has ended stay in the sums.
"""

import mmap
import os
import secrets
from array import array
from bisect import bisect_left
from collections import defaultdict
from functools import cache
from pathlib import Path

import orjson

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10)
"""Upper bounds in seconds."""
_BYTES = 8 * (len(BUCKETS) + 2)

Series = tuple[str, str, int]


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    """Takes no lock, so only the event loop's thread may call it."""
    values = _values(method, route, status)
    values[bisect_left(BUCKETS, seconds)] += 1
    values[-1] += seconds


def read() -> dict[Series, list[array[float]]]:
    """For each series, each worker's values: the requests in each bucket, those past the last, and their seconds."""
    found = defaultdict(list)
    for path in Path(os.environ[FOLDER_VARIABLE]).glob("*.counts"):
        content = path.read_bytes()
        found[tuple(orjson.loads(content[_BYTES:]))].append(array("d", content[:_BYTES]))
    return found


@cache
def _values(*series: object) -> memoryview[float]:
    path = Path(os.environ[FOLDER_VARIABLE], secrets.token_hex(8))
    path.write_bytes(bytes(_BYTES) + orjson.dumps(series))
    with path.rename(path.with_suffix(".counts")).open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), _BYTES, trackfd=False)).cast("d")
