"""nmslib's HNSW. It cannot be mapped, so each worker holds a copy of its own."""

import math
import os
import threading
import warnings
from pathlib import Path
from typing import Any, Self

import numpy as np

from nearkin_engine.ann.index import LibraryIndex
from nearkin_engine.numeric.arrays import Floats, Ints
from nearkin_engine.numeric.bits import Bits
from nearkin_engine.numeric.parallel import cores
from nearkin_engine.segments.rows import Rows


class NmslibIndex(LibraryIndex):
    def __init__(self) -> None:
        # The wheel warns on import that it was built without this processor's vector instructions.
        with warnings.catch_warnings(action="ignore"):
            import nmslib

        self._index: Any = nmslib.init(method="hnsw", space="negdotprod")
        # The search depth is a setting of the index, not of the call.
        self._lock = threading.Lock()

    @classmethod
    def build(cls, rows: Rows) -> tuple[Rows, Self]:
        self = cls()
        self._index.addDataPointBatch(rows.vectors.floats())
        self._index.createIndex({"M": 16, "efConstruction": 100, "indexThreadQty": cores()})
        return rows, self

    @classmethod
    def load(cls, path: Path) -> Self:
        self = cls()
        self._index.loadIndex(os.fspath(path))
        return self

    def save(self, path: Path) -> None:
        self._index.saveIndex(os.fspath(path))

    def nearest(self, query: Floats, count: int, depth: float, allowed: Bits | None, share: float) -> Ints:
        count = math.ceil(count / share)
        with self._lock:
            self._index.setQueryTimeParams({"efSearch": max(count, math.ceil(32 * depth / share))})
            rows, _ = self._index.knnQuery(query[0], k=count)
        return np.asarray(rows, np.int64)
