"""Cuts UTF-8 text into sentences, each with a key that ignores spacing, punctuation and the case of ASCII letters."""

import numpy as np

from nearkin_engine.numeric.arrays import Array, Hashes, Ints
from nearkin_engine.numeric.kernels import kernel

_WRAPPED_LINE = 50
"""A line of at least so many bytes may have been wrapped by a mail program."""
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def utf8_of(text: str) -> Array:
    return np.frombuffer(bytearray(text.encode("utf-8", "surrogatepass")), np.uint8)


def sentences_of(text: str) -> tuple[list[tuple[int, int]], Hashes]:
    """The start and end of each sentence that holds a word, in code points, and its key."""
    spans, keys = split(utf8_of(text))
    return [(start, end) for start, end in spans[:, 2:].tolist()], keys


@kernel
def split(text: Array) -> tuple[Ints, Hashes]:
    """Each sentence's start and end in bytes, then in code points, as (sentences, 4); and its key.

    A sentence ends with its line, unless that was wrapped; and at a space after one of `.!?:`, so that a form's label
    is apart from its value.
    """
    spans = np.empty((len(text) // 2 + 1, 4), np.int64)
    keys = np.empty(len(spans), np.uint64)
    count = start = first = line = inner = signs_end = 0
    key = np.uint64(0)
    for at in range(len(text) + 1):
        byte = text[np.uint64(at)] if at < len(text) else np.uint8(10)
        if byte == 0xC2 or (byte == 0xE2 and at + 1 < len(text) and text[at + 1] == 0x80):
            # Typographic spaces, quotes and dashes.
            signs_end = at + 2 + (byte == 0xE2)
        if at < signs_end:
            inner += byte >> 6 == 2
            continue
        if byte >= 128 or 97 <= (byte | 32) <= 122 or 48 <= byte <= 57:
            key = (key + np.uint64(byte | 32 if byte < 128 else byte)) * _MULTIPLIER
            inner += byte >> 6 == 2
            # The full stop of Chinese and Japanese needs no space after it.
            if byte != 0x82 or at < 2 or text[at - 1] != 0x80 or text[at - 2] != 0xE3:
                continue
            end = at + 1
        elif byte == 10:
            length, line = at - line, at + 1
            if length >= _WRAPPED_LINE and at + 2 < len(text) and _continues(text, at):
                continue
            end = at
        elif byte <= 32 and at > start and text[at - 1] in (33, 46, 58, 63):
            end = at
        else:
            continue
        if key:
            spans[count, 0], spans[count, 1], spans[count, 2], spans[count, 3] = start, end, first, end - inner
            keys[count] = key
            count += 1
        key, start, first = np.uint64(0), at + 1, at + 1 - inner
    return spans[:count], keys[:count]


@kernel
def _continues(text: Array, at: int) -> bool:
    """Whether a small Latin or Cyrillic letter follows this line break, and no stop comes before it."""
    first, second = text[at + 1], text[at + 2]
    small = 97 <= first <= 122 or first == 0xD1 or (first == 0xD0 and second >= 0xB0)
    return small and text[at - 1] not in (33, 46, 58, 63)
