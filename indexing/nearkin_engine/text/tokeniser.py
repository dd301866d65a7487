"""Cuts texts into tokens: words, the compounds that they form, and n-grams of scripts that have no spaces."""

from collections.abc import Sequence

import numpy as np

from nearkin_engine.numeric.arrays import Floats, Hashes, Ints, offsets_of
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.compounds import attach_signs, compounds
from nearkin_engine.text.look_alikes import in_one_script
from nearkin_engine.text.ngrams import ngrams, without_ngrams
from nearkin_engine.text.tokens import (
    BASIC_PLANE,
    IGNORED,
    LONGEST_TOKEN,
    SEPARATOR,
    Codes,
    Folding,
    Spans,
    Tokens,
    codes_of,
    extended,
    folded,
    text_of,
)

_TITLE_BOOST = 3.0
_LEAD_WORDS = 30


def tokenise(parts: Sequence[str], folding: Folding, shortest: int) -> Tokens:
    """`parts` holds each text's title, then its body. In the source, a line break follows each.

    The source has the parts' characters at their own positions, but a word that mixes scripts is spelled in one.
    """
    source = "\n".join([*parts, ""])
    codes = codes_of(source)
    if not source.isascii() and len(repaired := in_one_script(codes, folding)):
        codes = codes_of(source := text_of(repaired))
    bounds = offsets_of([len(part) + 1 for part in parts])
    return Tokens(source, codes, *_tokenise(codes, bounds, folding, shortest), bounds)


@kernel
def _tokenise(codes: Codes, bounds: Ints, folding: Folding, shortest: int) -> tuple[Hashes, Ints, Ints, Floats, Ints]:
    """Words count more in a title or, without one, near the start."""
    forms, starts, ends = cut(codes, folding, shortest)
    boosts = np.ones(len(forms), np.float32)
    offsets = np.zeros(len(bounds) // 2 + 1, np.int64)
    count = 0
    for part in range(len(bounds) - 1):
        first = count
        while count < len(forms) and ends[count] < bounds[part + 1]:
            count += 1
        if part % 2 == 0:
            boosts[first:count] = _TITLE_BOOST
        elif first == offsets[part // 2]:
            lead = boosts[first:count]
            for place in range(len(lead)):
                lead[place] += (_TITLE_BOOST - 1) * min(1.0, _LEAD_WORDS / (place + 1)) ** 2
        offsets[part // 2 + 1] = count
    return forms, starts, ends, boosts, offsets


@kernel
def cut(codes: Codes, folding: Folding, shortest: int) -> Spans:
    """The tokens of a text that ends with a separator."""
    # Builds of format 1, whose table ends with the basic plane, hold words and codes alone.
    all_kinds = len(folding) > BASIC_PLANE
    grams = ngrams(codes if all_kinds else codes[:0], folding)
    runs = _word_runs(without_ngrams(codes, grams), folding) if len(grams[0]) else _word_runs(codes, folding)
    if all_kinds:
        attach_signs(codes, runs, folding)
    joined = compounds(codes, runs, folding, all_kinds)
    forms, starts, ends = runs
    count = 0
    for run in range(len(forms)):
        forms[count], starts[count], ends[count] = forms[run], starts[run], ends[run]
        count += int64(shortest <= ends[run] - starts[run] <= LONGEST_TOKEN)
    return _merged(_merged((forms[:count], starts[:count], ends[:count]), joined), grams)


@kernel
def _word_runs(codes: Codes, folding: Folding) -> Spans:
    """The runs of letters and digits. Word ends cannot be predicted, so no branch here depends on them."""
    forms = np.empty(len(codes) // 2 + 1, np.uint64)
    starts = np.empty(len(forms), np.int64)
    ends = np.empty(len(forms), np.int64)
    form = count = np.uint64(0)
    start = 0
    for at in range(len(codes)):
        character = folded(codes[at], folding)
        if character == IGNORED:
            continue
        forms[count], starts[count], ends[count] = form, start, at
        inside = np.uint64(character != SEPARATOR)
        count += np.uint64(form != 0) & (inside ^ np.uint64(1))
        form = extended(form, character) & -inside
        start += (at + 1 - start) & (int64(inside) - 1)
    return forms[:count], starts[:count], ends[:count]


@kernel
def _merged(first: Spans, second: Spans) -> Spans:
    """Where two tokens end together, the one from `first` comes first."""
    if not len(second[0]):
        return first
    (forms, starts, ends), (other_forms, other_starts, other_ends) = first, second
    size = len(forms) + len(other_forms)
    all_forms, all_starts, all_ends = np.empty(size, np.uint64), np.empty(size, np.int64), np.empty(size, np.int64)
    i = 0
    for at in range(size):
        j = at - i
        if j == len(other_ends) or (i < len(ends) and ends[i] <= other_ends[j]):
            all_forms[at], all_starts[at], all_ends[at] = forms[i], starts[i], ends[i]
            i += 1
        else:
            all_forms[at], all_starts[at], all_ends[at] = other_forms[j], other_starts[j], other_ends[j]
    return all_forms, all_starts, all_ends
