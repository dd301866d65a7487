"""A hash table from 64-bit keys to whole numbers, held in one array so that it can be mapped.

The array has shape (2^n, 2): a key, and its value plus one. Zero in the second column marks a free slot.
"""

import numpy as np

from nearkin_engine.numeric.arrays import Array, Hashes, Ints
from nearkin_engine.numeric.kernels import int64, kernel, prefetch

MISSING = -1

_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_AHEAD = 16


def make_table(keys: Array, values: Array) -> Hashes:
    return filled(keys.astype(np.uint64), values.astype(np.int64))


def table_items(table: Hashes) -> tuple[Hashes, Hashes]:
    used = table[table[:, 1] != 0]
    return used[:, 0], used[:, 1] - np.uint64(1)


@kernel
def empty_table(keys: int) -> Hashes:
    """With room for so many keys."""
    slots = 2
    while slots <= 2 * keys + 1:
        slots *= 2
    return np.zeros((slots, 2), np.uint64)


@kernel
def home_slot(key: np.uint64, slots: int) -> int:
    """Where the search for a key starts, among a power of two of slots."""
    mixed = (key ^ (key >> _HALF)) * _MIX
    return int64(mixed >> _HALF) & (slots - 1)


@kernel
def _slot(table: Hashes, key: np.uint64) -> int:
    slot = home_slot(key, len(table))
    while table[slot, 1] != 0 and table[slot, 0] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def insert(table: Hashes, key: np.uint64, value: int) -> int:
    """A key that is there already keeps its value. Returns the one that it has."""
    slot = _slot(table, key)
    if table[slot, 1] == 0:
        table[slot, 0], table[slot, 1] = key, value + 1
    return int64(table[slot, 1]) - 1


@kernel
def value_of(table: Hashes, key: np.uint64) -> int:
    """The key's value, or MISSING."""
    return int64(table[_slot(table, key), 1]) - 1


@kernel
def filled(keys: Array, values: Array) -> Hashes:
    """`make_table` for kernels."""
    table = empty_table(len(keys))
    for i in range(len(keys)):
        insert(table, np.uint64(keys[i]), int64(values[i]))
    return table


@kernel
def look_up(table: Hashes, keys: Hashes) -> Ints:
    """Each key's value, or MISSING."""
    values = np.empty(len(keys), np.int64)
    for i in range(min(_AHEAD, len(keys))):
        prefetch(table, 2 * home_slot(keys[i], len(table)))
    for i in range(len(keys)):
        if i + _AHEAD < len(keys):
            prefetch(table, 2 * home_slot(keys[i + _AHEAD], len(table)))
        values[i] = value_of(table, keys[i])
    return values
