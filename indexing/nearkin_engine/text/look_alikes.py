"""Latin and Cyrillic letters that look the same, and the words that mix them."""

import numpy as np

from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.tokens import BASIC_PLANE, LONGEST_TOKEN, SEPARATOR, Codes, Folding, folded, is_digit

LATIN, CYRILLIC = "ABCEHIKMOPTXYaceikopxyËë", "АВСЕНІКМОРТХУасеікорхуЁё"
# A code is the same in either case, so there these stand for the capitals that look alike.
_LATIN_IN_CODES, _CYRILLIC_IN_CODES = LATIN + "bhmt", CYRILLIC + "внмт"
CODE_TO_LATIN = str.maketrans(_CYRILLIC_IN_CODES, _LATIN_IN_CODES)


def character_map(sources: str, targets: str) -> Codes:
    """For each code point up to the end of Cyrillic, its replacement or 0."""
    table = np.zeros(0x500, np.uint32)
    table[list(map(ord, sources))] = list(map(ord, targets))
    return table


_TO_CYRILLIC, _TO_LATIN = character_map(LATIN, CYRILLIC), character_map(CYRILLIC, LATIN)
_CODE_TO_LATIN = character_map(_CYRILLIC_IN_CODES, _LATIN_IN_CODES)


@kernel
def in_one_script(codes: Codes, folding: Folding) -> Codes:
    """The text with each mixed word spelled in one script; or nothing, if no word changes.

    A word takes the script of its letters that have no look-alike. If all have one, it takes Latin when it is a code
    such as `1С` or `С++`, and otherwise the script of most of them. The text must end with a separator.
    """
    repaired = np.empty(0, np.uint32)
    end = 0
    # Builds of format 1 hold their words as they were typed.
    for at in range(1, len(codes) * (len(folding) > BASIC_PLANE)):
        before, code = int64(codes[at - 1]), int64(codes[at])
        if (_is_cyrillic(before) & _is_western(code)) | (_is_western(before) & _is_cyrillic(code)) and at > end:
            start = end = at - 1 + (folded(before, folding) == SEPARATOR)
            while start and folded(codes[start - 1], folding) != SEPARATOR:
                start -= 1
            while folded(codes[end], folding) != SEPARATOR:
                end += 1
            signed = end - start == 1 and (codes[end] == 35 or (codes[end] == 43 and codes[end + 1] == 43))
            table = _map_for(codes[start : min(end, start + LONGEST_TOKEN)], signed)
            for place in range(start, end):
                if codes[place] < len(table) and table[codes[place]]:
                    repaired = repaired if len(repaired) else codes.copy()
                    repaired[place] = table[codes[place]]
    return repaired


@kernel
def _map_for(word: Codes, is_code: bool) -> Codes:
    latin = cyrillic = only_latin = only_cyrillic = not_in_codes = 0
    for code in word:
        is_code |= is_digit(int64(code))
        if _is_cyrillic(int64(code)):
            cyrillic += 1
            only_cyrillic += not _TO_LATIN[code]
            not_in_codes += not _CODE_TO_LATIN[code]
        elif 64 < code < 0x250:
            latin += 1
            only_latin += not _TO_CYRILLIC[code]
    if is_code and not not_in_codes:
        return _CODE_TO_LATIN.copy()
    if not (latin and cyrillic) or (only_latin and only_cyrillic):
        return np.empty(0, np.uint32)
    return (_TO_LATIN if only_latin or (latin > cyrillic and not only_cyrillic) else _TO_CYRILLIC).copy()


@kernel
def _is_cyrillic(code: int) -> bool:
    return code >> 8 == 4


@kernel
def _is_western(code: int) -> bool:
    """A Latin letter, a digit, or the sign of C++ or C#."""
    letter, digit = np.uint64((code | 32) - 97) < 26, np.uint64(code - 48) < 10
    return bool(letter | digit | (code == 35) | (code == 43))
