"""Sets of small whole numbers, as one bit for each, lowest first."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Array, Ints, Mask
from nearkin_engine.numeric.kernels import int64, kernel

Bits = NDArray[np.uint64]

_ONE, _WORD_SHIFT, _IN_WORD = np.uint64(1), np.uint64(6), np.uint64(63)
_GATHER = np.uint64(0x0102040810204080)
"""Multiplying by this moves the lowest bits of eight bytes into the highest byte."""
_lowest_bit = cast(Callable[[Any], int], trailing_zeros)


def bits_of(mask: Mask) -> Bits:
    return packed(np.pad(mask, (0, -len(mask) % 64)))


def uniform(size: int, value: bool) -> Bits:
    """All the numbers below `size`, or none of them."""
    bits = np.full((size + 63) // 64, (2**64 - 1) * value, np.uint64)
    bits[-1:] >>= np.uint64(-size % 64)
    return bits


def count_of(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())


@kernel
def packed(mask: Mask) -> Bits:
    """The positions where a mask holds. Its length is a multiple of 64."""
    eights = mask.view(np.uint64)
    octets = np.empty(len(eights), np.uint8)
    for at in range(np.uint64(len(eights))):
        octets[at] = eights[at] * _GATHER >> np.uint64(56)
    return octets.view(np.uint64)


@kernel
def has(bits: Bits, number: Any) -> bool:
    at = np.uint64(number)
    return bool(bits[at >> _WORD_SHIFT] >> (at & _IN_WORD) & _ONE)


@kernel
def among(bits: Bits, numbers: Ints) -> Ints:
    """Those of the numbers that are in the set. Negative ones never are."""
    kept = np.empty(len(numbers), np.int64)
    count = 0
    for number in numbers:
        kept[count] = number
        count += number >= 0 and has(bits, number)
    return kept[:count]


@kernel
def put(bits: Bits, numbers: Array, value: bool) -> None:
    """Adds the numbers to the set, or takes them out."""
    for number in numbers:
        word, bit = np.uint64(number) >> _WORD_SHIFT, _ONE << (np.uint64(number) & _IN_WORD)
        bits[word] = bits[word] | bit if value else bits[word] & ~bit


@kernel
def append_members(bits: Bits, first: int, end: int, members: Ints, count: int) -> int:
    """Writes the members from `first` up to `end` after the `count` in `members`, and returns the new count.

    `members` needs one place to spare.
    """
    for at in range(first >> 6, (end + 63) >> 6):
        word = bits[at]
        while word:
            members[count] = 64 * at + int64(_lowest_bit(word))
            count += (first <= members[count]) & (members[count] < end)
            word &= word - _ONE
    return count
