"""Tokens that are made of several runs of letters and digits, or of a run and its sign.

Each function takes a text that ends with a separator, and its runs.
"""

import numpy as np

from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.tokens import IGNORED, LONGEST_TOKEN, Codes, Folding, Spans, folded, form_of, is_digit

FEWEST_DIGITS, _MOST_DIGITS = 7, 24
"""Of a number that is written in groups, such as a phone's or a card's."""
_MOST_WHOLES = 3
_SPACE, _HASH, _PLUS = map(ord, " #+")
_CODE_JOINERS = tuple(map(ord, "./:_"))
_GROUP_SEPARATORS = tuple(map(ord, " ()\u00a0\u2009\u202f\u2012\u2013"))
_FRACTION_SIGNS = tuple(map(ord, ".,:/"))


@kernel
def attach_signs(codes: Codes, runs: Spans, folding: Folding) -> None:
    """Extends a lone letter over its sign, since C, C++ and C# are three things."""
    forms, starts, ends = runs
    for run in range(len(forms)):
        start, end = starts[run], ends[run]
        if (codes[end] == _HASH or codes[end] == _PLUS) and end - start == 1 and not is_digit(int64(forms[run])):
            end += 1 if codes[end] == _HASH else 2 * (codes[end + 1] == _PLUS)
            if folded(codes[end], folding) <= IGNORED or is_digit(int64(codes[end])):
                forms[run], ends[run] = form_of(codes, start, end, folding), end


@kernel
def compounds(codes: Codes, runs: Spans, folding: Folding, all_kinds: bool) -> Spans:
    """Codes, which are runs joined by - _ . / or : that hold a digit: `E-1042` has the form of `e1042`.

    With `all_kinds`, also two words with a hyphen between them (`Wi-Fi` has the form of `wifi`),
    and numbers that are written in groups (`600 00 000` has the form of `60000000`).
    """
    _, run_starts, run_ends = runs
    starts, ends = np.empty(2 * len(run_ends), np.int64), np.empty(2 * len(run_ends), np.int64)
    count = first_joined = first_group = 0
    for run in range(len(run_ends)):
        start, end = run_starts[run], run_ends[run]
        following = run_starts[run + 1] if run + 1 < len(run_ends) else len(codes) + 2
        if run == first_joined and codes[end] == _SPACE and not is_digit(int64(codes[start])):
            first_joined = first_group = run + 1
            continue
        if all_kinds and run > first_joined and _is_pair(codes, run_starts[run - 1], start, end, folding):
            starts[count], ends[count] = run_starts[run - 1], end
            count += 1
        if following != end + 1 or not (is_hyphen(int64(codes[end])) or int64(codes[end]) in _CODE_JOINERS):
            first = run_starts[first_joined]
            if run > first_joined and end - first <= LONGEST_TOKEN and _digits(codes, first, end, folding):
                starts[count], ends[count] = first, end
                count += 1
            first_joined = run + 1
        if not (all_kinds and _is_group(codes, start, end, folding)):
            first_group = run + 1
        elif not _continues_number(codes, runs, run, folding):
            first = run_starts[first_group]
            if _is_grouped_number(codes, first, end, folding):
                starts[count], ends[count] = first, end
                count += 1
            first_group = run + 1
    forms = np.empty(count, np.uint64)
    for i in range(count):
        forms[i] = form_of(codes, starts[i], ends[i], folding)
    return forms, starts[:count], ends[:count]


@kernel
def parts_and_wholes(starts: Ints, ends: Ints, tokens: Ints) -> Ints:
    """A row for each of these tokens and each longer one that holds it. `starts` and `ends` are those of all."""
    pairs = np.empty((_MOST_WHOLES * len(tokens), 2), np.int64)
    count = 0
    for part in tokens:
        whole, last = part + 1, count + _MOST_WHOLES
        while whole < len(ends) and ends[whole] - starts[part] <= LONGEST_TOKEN and count < last:
            pairs[count, 0], pairs[count, 1] = part, whole
            count += starts[whole] <= starts[part]
            whole += 1
    return pairs[:count]


@kernel
def is_hyphen(code: int) -> bool:
    return (code == 45) | (code == 0x2010) | (code == 0x2011)


@kernel
def _digits(codes: Codes, start: int, end: int, folding: Folding) -> int:
    count = 0
    for at in range(start, end):
        count += is_digit(folded(codes[at], folding))
    return count


@kernel
def _is_pair(codes: Codes, first: int, second: int, end: int, folding: Folding) -> bool:
    """Whether the words that start at `first` and `second` are of one script, and have a hyphen between them."""
    return (
        is_hyphen(int64(codes[second - 1]))
        and end - first <= LONGEST_TOKEN
        and folded(codes[first], folding) >> 10 == folded(codes[second], folding) >> 10
        and not _digits(codes, first, end, folding)
    )


@kernel
def _is_group(codes: Codes, start: int, end: int, folding: Folding) -> bool:
    """Whether a run is all digits, and no part of a fraction, a date or a time."""
    return (
        _digits(codes, start, end, folding) == end - start
        and not (int64(codes[end]) in _FRACTION_SIGNS and is_digit(int64(codes[end + 1])))
        and not (start > 1 and int64(codes[start - 1]) in _FRACTION_SIGNS and is_digit(int64(codes[start - 2])))
    )


@kernel
def _continues_number(codes: Codes, runs: Spans, run: int, folding: Folding) -> bool:
    """Whether another group follows. A last group of one digit is more likely a count, as in "5 times"."""
    _, starts, ends = runs
    for group in range(run + 1, min(run + 4, len(ends))):
        if starts[group] - ends[group - 1] > 3 or not _is_group(codes, starts[group], ends[group], folding):
            return False
        for code in codes[ends[group - 1] : starts[group]]:
            if not (is_hyphen(int64(code)) or int64(code) in _GROUP_SEPARATORS):
                return False
        if ends[group] - starts[group] > 1:
            return True
    return False


@kernel
def _is_grouped_number(codes: Codes, start: int, end: int, folding: Folding) -> bool:
    """Groups that only hyphens join are a code already."""
    if end - start > LONGEST_TOKEN or not FEWEST_DIGITS <= _digits(codes, start, end, folding) <= _MOST_DIGITS:
        return False
    spaced = False
    for code in codes[start:end]:
        spaced |= int64(code) in _GROUP_SEPARATORS
    return spaced
