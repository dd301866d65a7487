"""Finds the words of a query that were typed in the wrong keyboard layout, or wholly in look-alike letters."""

import re
from collections.abc import Callable
from itertools import islice

import numpy as np

from nearkin_engine.numeric.arrays import Hashes, Ints
from nearkin_engine.numeric.hashtable import MISSING, value_of
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.text.dictionary import is_word
from nearkin_engine.text.look_alikes import CYRILLIC, LATIN, character_map
from nearkin_engine.text.tokens import IGNORED, SEPARATOR, Codes, Folding, extended, folded

_QWERTY = "`qwertyuiop[]asdfghjkl;'zxcvbnm,./" + '~QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>?'
_RUSSIAN = "ёйцукенгшщзхъфывапролджэячсмитьбю." + "ЁЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮ,"
_UKRAINIAN = _RUSSIAN.translate(str.maketrans("ыъэЫЪЭ", "іїєІЇЄ"))
_LAYOUTS = (
    (_QWERTY, _RUSSIAN),
    (_QWERTY, _UKRAINIAN),
    (_RUSSIAN + _UKRAINIAN, 2 * _QWERTY),
    ("12345678=", "ąčęėįšųūž"),
    (LATIN, CYRILLIC),
    (CYRILLIC, LATIN),
)
"""What was typed and what was meant, character by character."""
_MAPS = np.array([character_map(*layout) for layout in _LAYOUTS])
_TRANSLATIONS = [str.maketrans(*layout) for layout in _LAYOUTS]
_WORD = re.compile(r"\S+")
_MOST_WORDS = 1000
_TELLING = 5
"""From so many letters, it is no chance that a word is one in another layout."""
_LONGEST = 40
_NO_FORM = np.uint64(0)


@kernel
def mistyped_spans(
    codes: Codes,
    starts: Ints,
    ends: Ints,
    forms: Hashes,
    lost: Ints,
    folding: Folding,
    lexicon: Hashes,
    dictionary: Hashes,
) -> Ints:
    """A (start, end, layout) for each `lost` token that is no word of the dictionary, but is one in another layout.

    A span reaches to the spaces around its token, since some letters lie on the keys of punctuation marks.
    """
    spans = np.empty((len(lost), 3), np.int64)
    count = done = 0
    for token in lost:
        start, end = starts[token], ends[token]
        if start < done:
            continue
        while start and codes[start - 1] > 32 and end - start <= _LONGEST:
            start -= 1
        while codes[end] > 32 and end - start <= _LONGEST:
            end += 1
        if end - start > _LONGEST:
            continue
        first, bare_end = start, end
        while folded(codes[first], folding) == SEPARATOR and first < starts[token]:
            first += 1
        while folded(codes[bare_end - 1], folding) == SEPARATOR and bare_end > ends[token]:
            bare_end -= 1
        done, best = end, 0
        if (first, bare_end) == (starts[token], ends[token]) and is_word(dictionary, forms[token]):
            continue
        for layout in range(len(_MAPS)):
            for stop in (end, bare_end):
                form = _retyped_form(codes[start:stop], _MAPS[layout], folding)
                if form:
                    familiarity = 2 if value_of(lexicon, form) != MISSING else int64(is_word(dictionary, form))
                    if familiarity > best:
                        best, spans[count, 0], spans[count, 1], spans[count, 2] = familiarity, start, stop, layout
        count += best > 0
    return spans[:count]


def confirmed(source: str, spans: Ints, is_held: Callable[[str], bool]) -> dict[tuple[int, int], str]:
    """The spans to replace, each with its text. `is_held` tells whether live documents have all of a text's words.

    A short word is often another word in some layout, so it takes a long one, or a good share of the text, to tell.
    In that case the other words are tried in the same layout, even those that are words as they stand.
    """
    words = [word.span() for word in islice(_WORD.finditer(source), _MOST_WORDS)]
    widespread = 4 * len(spans) >= len(words)
    changes, used = {}, set()
    for start, end, layout in spans.tolist():
        meant = source[start:end].translate(_TRANSLATIONS[layout])
        if (widespread or end - start >= _TELLING) and is_held(meant) and not is_held(source[start:end]):
            changes[start, end] = meant
            used.add(layout)
    taken = {start for start, _ in changes}
    for layout in sorted(used) if widespread else ():
        for start, end in words:
            typed = source[start:end]
            meant = typed.translate(_TRANSLATIONS[layout])
            if start not in taken and meant != typed and typed.isalpha() and is_held(meant):
                changes[start, end] = meant
    return changes


@kernel
def _retyped_form(codes: Codes, table: Codes, folding: Folding) -> np.uint64:
    """The form of the one word, of one script, that the text becomes; or 0 if it is none, or is unchanged."""
    form = _NO_FORM
    changed = ended = False
    last = 0
    for code in codes:
        replacement = int64(table[code]) if code < len(table) else 0
        character = folded(replacement or int64(code), folding)
        if character <= IGNORED:
            ended = form != 0
        elif ended or (last and last >> 10 != character >> 10):
            return _NO_FORM
        else:
            form, last = extended(form, character), character
            changed |= replacement != 0
    return form if changed else _NO_FORM
