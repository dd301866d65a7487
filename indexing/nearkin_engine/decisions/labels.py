"""The values of a field as labels, and the documents that a classifier learns them from."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.records import Condition, Value
from nearkin_engine.segments.fields import key_of
from nearkin_engine.segments.segment import Segment
from nearkin_engine.segments.values import entries_of

MOST_VALUES = 1000
_ASSURED = 10
"""A sample takes this many documents of each value before any others."""


def labels_of(values: Sequence[Value]) -> list[Value]:
    """A field's distinct values. A number that is followed by its spelling, such as version 1.10, goes by that."""
    if len(values) == 1:
        return list(values)
    pairs = zip_longest(values, values[1:])
    return list({value: None for value, after in pairs if isinstance(value, str) or value != _number(after)})


def keys_of(labels: Iterable[Value]) -> NDArray[np.float64]:
    """All keys that rows hold for these labels."""
    keys = (
        key for label in labels for key in ((key_of(label), _number(label)) if isinstance(label, str) else (label,))
    )
    return np.array([key for key in keys if key is not None], np.float64)


def having(field: str, label: Value | None = None) -> Condition:
    """The condition that a document has this label, or any."""
    if label is None:
        return Condition(field, any_value=True)
    return Condition(field, words=(label,)) if isinstance(label, str) else Condition(field, ranges=((label, label),))


def _number(value: Value | None) -> float | None:
    try:
        return float(value) if isinstance(value, str) else None
    except ValueError:
        return None


def reading_order(segment: Segment, field: str, seed: int) -> tuple[Ints, NDArray[np.float64]]:
    """The change numbers of the documents that have the field, and the distinct keys of its values.

    The order is random, but for some documents of each of the commonest values, which come first. So a sample that
    stops anywhere has the rare values too.
    """
    changes, keys = [np.zeros(0, np.int64)], [np.zeros(0)]
    for block in segment.blocks((having(field),)):
        rows, found = entries_of(block.fields, field)
        changes.append(block.changes[rows])
        keys.append(found)
    numbers, documents = np.unique(np.concatenate(changes), return_inverse=True)
    distinct, values, sizes = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
    positions = np.random.default_rng(seed).permutation(len(numbers))
    order = np.lexsort((positions[documents], values))
    is_early = np.arange(len(order)) - (sizes.cumsum() - sizes)[values[order]] < _ASSURED
    is_common = np.argsort(np.argsort(-sizes, kind="stable")) < MOST_VALUES
    positions[np.unique(documents[order][is_early & is_common[values[order]]])] -= len(numbers)
    return numbers[np.argsort(positions)], distinct
