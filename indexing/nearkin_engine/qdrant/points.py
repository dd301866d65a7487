"""Rows as Qdrant's points.

A point has a dense and a sparse vector, which propose it, a payload with its filter fields,
and its whole row, packed, from which its exact score is made. It holds no text.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nearkin_engine.numeric.arrays import Array, Strings, offsets_of
from nearkin_engine.qdrant.connection import models
from nearkin_engine.qdrant.filters import PayloadSchema, point_id
from nearkin_engine.segments.fields import Fields
from nearkin_engine.segments.rows import Rows
from nearkin_engine.vectors.vectors import SPARSE_UNIT, Vectors

DENSE, SPARSE, ROW = "dense", "sparse", "row"
_TYPES = ("i1", "i1", "<f4", "<u4", "<i2", "<i8", "<f8")
"""Of a row's dense part, pretrained part, scales, features, weights, columns and keys."""

Packed = list[Any]
"""An id, a change number, a cluster, and the row's arrays in Base64."""


def dense_vector(vector: Vectors) -> list[float] | None:
    """None for a text with no dense part."""
    return vector.floats()[0].tolist() if vector.scales.any() else None


def sparse_vector(vector: Vectors) -> models.SparseVector:
    order = np.argsort(vector.features)
    return models.SparseVector(
        indices=vector.features[order].tolist(), values=(vector.weights[order] / SPARSE_UNIT).tolist()
    )


def points_of(rows: Rows, schema: PayloadSchema) -> Iterator[models.PointStruct]:
    for row in range(len(rows)):
        vector, span = rows.vectors.row(row), slice(*rows.fields.offsets[row : row + 2])
        columns, keys = rows.fields.columns[span], rows.fields.keys[span]
        arrays: list[Array] = [*vector[:3], vector.features, vector.weights, columns, keys]
        packed = [b64encode(array.astype(kind).tobytes()).decode() for array, kind in zip(arrays, _TYPES, strict=True)]
        payload = schema.payload(columns.tolist(), keys.tolist())
        payload[ROW] = [rows.ids[row], int(rows.changes[row]), int(rows.clusters[row]), *packed]
        vectors: dict[str, Any] = {SPARSE: sparse_vector(vector)}
        if dense := dense_vector(vector):
            vectors[DENSE] = dense
        yield models.PointStruct(id=point_id(rows.ids[row]), vector=vectors, payload=payload)


def rows_of(packed: Sequence[Packed], widths: tuple[int, int]) -> Rows:
    """`widths` are those of the dense and the pretrained part."""
    size = len(packed)
    arrays: list[Array] = []
    lengths = []
    for place, kind in enumerate(_TYPES, 3):
        parts = [b64decode(row[place]) for row in packed]
        arrays.append(np.frombuffer(bytearray().join(parts), kind))
        lengths.append([len(part) // arrays[-1].itemsize for part in parts])
    dense, pretrained, scales = (array.reshape(size, width) for array, width in zip(arrays, (*widths, 2), strict=False))
    changes, clusters = (np.array([row[place] for row in packed], np.int64) for place in (1, 2))
    vectors = Vectors(dense, pretrained, scales, offsets_of(lengths[3]), *arrays[3:5])
    fields = Fields(offsets_of(lengths[5]), *arrays[5:])
    return Rows(Strings.of(row[0] for row in packed), changes, clusters, vectors, fields)
