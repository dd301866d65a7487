"""faiss's HNSW and IVF, on vectors of one byte to a dimension."""

import math
import os
from abc import abstractmethod
from pathlib import Path
from typing import Any, Self

import faiss
import numpy as np

from nearkin_engine.ann.index import LibraryIndex, in_batches, lists_for, training_points
from nearkin_engine.numeric.arrays import Floats, Ints
from nearkin_engine.numeric.bits import Bits
from nearkin_engine.segments.rows import Rows


class _FaissIndex(LibraryIndex):
    def __init__(self, index: Any) -> None:
        self._index = index

    @staticmethod
    @abstractmethod
    def _empty(rows: int, dimensions: int) -> Any: ...

    @abstractmethod
    def _parameters(self, count: int, depth: float) -> Any: ...

    @classmethod
    def build(cls, rows: Rows) -> tuple[Rows, Self]:
        points = training_points(rows.vectors)
        index = cls._empty(len(rows), points.shape[1])
        index.train(points)
        for batch in in_batches(rows.vectors):
            index.add(batch)
        return rows, cls(index)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(faiss.read_index(os.fspath(path), faiss.IO_FLAG_MMAP_IFC))

    def save(self, path: Path) -> None:
        # Through Python's file, so that a full disk is an OSError.
        with path.open("wb") as file:
            file.write(faiss.serialize_index(self._index).data)

    def nearest(self, query: Floats, count: int, depth: float, allowed: Bits | None, share: float) -> Ints:
        parameters = self._parameters(count, depth / share)
        if allowed is not None:
            bitmap = allowed.view(np.uint8)
            parameters.sel = selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))  # noqa: F841
        scores, rows = np.empty(count, np.float32), np.empty(count, np.int64)
        pointer = faiss.swig_ptr
        self._index.search_c(1, pointer(query), count, pointer(scores), pointer(rows), parameters)
        return rows


class HnswIndex(_FaissIndex):
    @staticmethod
    def _empty(rows: int, dimensions: int) -> Any:
        index: Any = faiss.index_factory(dimensions, "HNSW16,SQ8", faiss.METRIC_INNER_PRODUCT)
        index.hnsw.efConstruction = 64
        return index

    def _parameters(self, count: int, depth: float) -> Any:
        parameters: Any = faiss.SearchParametersHNSW()
        parameters.efSearch = max(count, min(self._index.ntotal, math.ceil(32 * depth)))
        return parameters


class IvfIndex(_FaissIndex):
    @staticmethod
    def _empty(rows: int, dimensions: int) -> Any:
        index: Any = faiss.index_factory(dimensions, f"IVF{lists_for(rows)},SQ8", faiss.METRIC_INNER_PRODUCT)
        index.by_residual = False
        index.cp.min_points_per_centroid = 1
        return index

    def _parameters(self, count: int, depth: float) -> Any:
        parameters: Any = faiss.SearchParametersIVF()
        parameters.nprobe = max(2, round(depth))
        return parameters
