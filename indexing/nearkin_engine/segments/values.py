"""Reads one field out of rows."""

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.segments.fields import Fields, column_of


def entries_of(fields: Fields, field: str) -> tuple[Ints, NDArray[np.float64]]:
    """The row and the key of each of the field's values, by row. A word's key is its hash."""
    (at,) = ((fields.columns == column_of(field, False)) | (fields.columns == column_of(field, True))).nonzero()
    return fields.offsets.searchsorted(at, "right") - 1, fields.keys[at]


def single_keys(fields: Fields, field: str) -> NDArray[np.float64]:
    """Each row's key in a field that holds one value, or NaN where it has none."""
    rows, keys = entries_of(fields, field)
    found = np.full(len(fields.offsets) - 1, np.nan)
    found[rows] = keys
    return found
