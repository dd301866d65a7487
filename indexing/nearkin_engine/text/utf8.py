"""Kernels that read UTF-8 as it is stored, since decoding a hit's text would cost more than searching it."""

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.numeric.bits import append_members, packed
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.tokens import IGNORED, LONGEST_TOKEN, SEPARATOR, Codes, Folding, extended, folded

Bytes = NDArray[np.uint8]

MARGIN = b" " * 8
"""Goes before and after the text that a kernel reads, so that none needs to mind its ends."""


@kernel
def is_inner(byte: int) -> bool:
    """Whether the byte continues a character."""
    return byte & 0xC0 == 0x80


@kernel
def code_at(text: Bytes, at: int) -> tuple[int, int]:
    """The character that starts here, and its length in bytes."""
    first, second = int64(text[np.uint64(at)]), int64(text[np.uint64(at + 1)]) & 0x3F
    if first < 0xE0:
        # Text mixes these two lengths unpredictably, so no branch tells them apart.
        wide = first >> 7
        return first ^ (first ^ ((first & 0x1F) << 6 | second)) & -wide, 1 + wide
    if first < 0xF0:
        return (first & 0x0F) << 12 | second << 6 | int64(text[at + 2]) & 0x3F, 3
    return (first & 7) << 18 | second << 12 | (int64(text[at + 2]) & 0x3F) << 6 | int64(text[at + 3]) & 0x3F, 4


@kernel
def decoded(text: Bytes, start: int, end: int) -> tuple[Codes, Ints]:
    """The characters of a span, and where each starts."""
    codes, places = np.empty(end - start, np.uint32), np.empty(end - start, np.int64)
    count = 0
    while start < end:
        code, size = code_at(text, start)
        codes[count], places[count] = code, start
        count, start = count + 1, start + size
    return codes[:count], places[:count]


@kernel
def is_plain(text: Bytes) -> bool:
    """Whether, past its MARGIN, it has no script without spaces, no styled letter and no word that mixes scripts."""
    found = False
    here, one, two = text[len(MARGIN) :], text[len(MARGIN) - 1 :], text[len(MARGIN) - 2 :]
    for at in range(np.uint64(len(here))):
        byte = here[at]
        found |= (byte >= np.uint8(0xE0)) & (byte != np.uint8(0xE2)) & (byte < np.uint8(0xF0))
        found |= (one[at] == np.uint8(0xF0)) & (byte == np.uint8(0x9D))
        found |= (_is_cyrillic(byte) & _is_alphanumeric(one[at])) | (_is_cyrillic(two[at]) & _is_alphanumeric(byte))
    return not found


@kernel
def read_word(text: Bytes, at: int, form: np.uint64, folding: Folding) -> tuple[np.uint64, int]:
    """`form`, extended by the word that starts here; and where that word ends."""
    for _ in range(LONGEST_TOKEN):
        code, size = code_at(text, at)
        character = folded(code, folding)
        if character == SEPARATOR:
            break
        if character != IGNORED:
            form = extended(form, character)
        at += size
    return form, at


@kernel
def word_starts(text: Bytes) -> Ints:
    """Where words may start: after an ASCII separator, a sign such as « or —, or an emoji."""
    flags = np.zeros((len(text) + 63) // 64 * 64, np.bool_)
    here, one, two, three, four = text[8:], text[7:], text[6:], text[5:], text[4:]
    for at in range(np.uint64(len(here))):
        after_sign = (two[at] == 0xC2) | (three[at] == 0xE2) | (four[at] == 0xF0)
        flags[at] = (_is_separator(one[at]) | after_sign) & ~_is_separator(here[at])
    starts = np.empty(len(here) + 1, np.int64)
    count = append_members(packed(flags), 0, len(here), starts, 0)
    for i in range(count):
        starts[i] += len(MARGIN)
    return starts[:count]


@kernel
def _is_separator(byte: np.uint8) -> np.bool_:
    return (byte < np.uint8(0x80)) & ~_is_alphanumeric(byte)


@kernel
def _is_cyrillic(first_byte: np.uint8) -> np.bool_:
    return np.uint8(first_byte - np.uint8(0xD0)) < np.uint8(2)


@kernel
def _is_alphanumeric(byte: np.uint8) -> np.bool_:
    letter = np.uint8((byte | np.uint8(32)) - np.uint8(97)) < np.uint8(26)
    digit = np.uint8(byte - np.uint8(48)) < np.uint8(10)
    return letter | digit


@kernel
def moved(text: Bytes, at: int, characters: int, limit: int) -> int:
    """The place so many characters on from `at`, or back if they are negative, but not past `limit`."""
    left = abs(characters)
    while left and at != limit:
        # A character has at least one byte, so this cannot go too far.
        to = min(at + left, limit) if characters > 0 else max(at - left, limit)
        for byte in text[min(at, to) : max(at, to)]:
            left -= not is_inner(byte)
        at = to
    while is_inner(text[at]):
        at += 1
    return at
