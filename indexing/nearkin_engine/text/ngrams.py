"""Character n-grams, for scripts that do not set their words apart with spaces.

These are Chinese, Japanese, Thai, Lao, Khmer and Burmese; and Korean, which joins particles to its words.
"""

import unicodedata

import numpy as np

from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.tokens import IGNORED, Codes, Folding, Spans, folded, form_of

_FIRST = 0xE00
_ATTACHED = np.array([unicodedata.category(chr(code)) == "Mn" for code in range(_FIRST, 0x1800)])
_MOST_MARKS = 8


@kernel
def ngrams(codes: Codes, folding: Folding) -> Spans:
    """Each two neighbouring characters, with their marks. An ideograph, or a lone character, is a token too."""
    size = 0
    if len(codes) and codes.max() >= _FIRST:
        for code in codes:
            size += 2 * is_unspaced(folded(code, folding))
    forms, starts, ends = np.empty(size, np.uint64), np.empty(size, np.int64), np.empty(size, np.int64)
    count = end = 0
    previous = -1
    while size and end < len(codes):
        start, character = end, folded(codes[end], folding)
        end += 1
        if not is_unspaced(character):
            previous = -1
            continue
        while end - start <= _MOST_MARKS and _is_mark(folded(codes[end], folding)):
            end += 1
        if _is_ideograph(character) or (previous < 0 and not is_unspaced(folded(codes[end], folding))):
            starts[count], ends[count] = start, end
            count += 1
        if previous >= 0:
            starts[count], ends[count] = previous, end
            count += 1
        previous = start
    for i in range(count):
        forms[i] = form_of(codes, starts[i], ends[i], folding)
    return forms[:count], starts[:count], ends[:count]


@kernel
def without_ngrams(codes: Codes, grams: Spans) -> Codes:
    """The text with spaces in their place, so that a Latin word or a number among them stands alone."""
    rest = codes.copy()
    for i in range(len(grams[0])):
        rest[grams[1][i] : grams[2][i]] = 32
    return rest


@kernel
def is_unspaced(character: int) -> bool:
    return character >= _FIRST and (
        character < 0xF00
        or 0x1000 <= character < 0x10A0
        or 0x1780 <= character < 0x1800
        or 0x3040 <= character < 0x3100
        or 0xAC00 <= character < 0xD7A4
        or _is_ideograph(character)
    )


@kernel
def _is_ideograph(character: int) -> bool:
    return 0x3400 <= character < 0xA000 or 0xF900 <= character < 0xFB00 or 0x3005 <= character <= 0x3007


@kernel
def _is_mark(character: int) -> bool:
    if _FIRST <= character < _FIRST + len(_ATTACHED):
        return bool(_ATTACHED[int64(character - _FIRST)])
    return character == IGNORED or 0x3099 <= character <= 0x309A
