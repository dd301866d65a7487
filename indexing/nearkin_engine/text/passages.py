"""Finds the passage of a text that best matches a query."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nearkin_engine.numeric.arrays import Array, Features, Hashes, Ints, offsets_of
from nearkin_engine.numeric.hashtable import MISSING, look_up, make_table
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.results import Passage
from nearkin_engine.text.analyser import Analyser, Analysis
from nearkin_engine.text.boilerplate import EMPTY_SLOTS, Boilerplate, runs_in
from nearkin_engine.text.layout import may_be_mail
from nearkin_engine.text.markup import may_hold_markup, without_markup
from nearkin_engine.text.occurrences import occurrences
from nearkin_engine.text.preparation import main_text
from nearkin_engine.text.sentences import utf8_of
from nearkin_engine.text.stop_words import ALL_STOP_WORDS
from nearkin_engine.text.tokens import Folding
from nearkin_engine.text.utf8 import MARGIN, Bytes, code_at, is_inner, moved

_LENGTH = 240
_LEAD_IN = 80
_BOOK, _PAGES = 200_000, 8000
_OVERHANG = 200
"""A sentence that a passage cuts short ends within so many bytes, as a rule."""
_LONGEST_LABEL = 10
_WEIGHT, _HABITUAL, _LINES_END = 5, 6, 7
_MAIN_SHARE = 0.25
_MARKED_SHARE = 0.2
_SENTENCE_ENDS = tuple(map(ord, ".!?…"))


def best_passages(
    texts: Sequence[bytes],
    analyser: Analyser,
    boilerplate: Boilerplate,
    query: Analysis,
    features: Features,
    weights: Array,
    marked: bool,
) -> list[Passage]:
    """About 240 characters of each UTF-8 text. `features` and `weights` are the query's sparse vector.

    A passage comes from the main text, unless a quotation, a signature or boilerplate holds nearly all of the match.
    """
    snippets = _whole_texts(texts, boilerplate) or _best_snippets(
        texts, analyser, boilerplate, query, features, weights
    )
    if not marked:
        return [Passage(snippet, []) for snippet in snippets]
    return list(map(Passage, snippets, _marks(snippets, analyser, features, weights), strict=True))


def _whole_texts(texts: Sequence[bytes], boilerplate: Boilerplate) -> list[str] | None:
    """Short, plain lines are their own passages. Nothing need be sought if all of the texts are such lines."""
    if max(map(len, texts), default=0) > _LENGTH or may_hold_markup(utf8 := b"\n".join(texts)):
        return None
    lines = (joined := utf8.decode()).split("\n")
    if len(lines) > len(texts) or (boilerplate and boilerplate.spans_in(utf8_of(joined))):
        return None
    return [" ".join(line.split()) for line in lines]


def _best_snippets(
    texts: Sequence[bytes],
    analyser: Analyser,
    boilerplate: Boilerplate,
    query: Analysis,
    features: Features,
    weights: Array,
) -> list[str]:
    tokens = query.tokens
    words = tokens.codes, tokens.starts, tokens.ends, tokens.forms, query.terms
    sought = (
        analyser.folding,
        analyser.lexicon,
        boilerplate.table,
        (*words, query.corrections, query.spellings, features, weights),
    )
    strips = analyser.options.strip_markup
    if strips and max(map(len, texts), default=0) > _BOOK:
        texts = [_surroundings(text, sought) if len(text) > _BOOK else text for text in texts]
    if strips and may_hold_markup(b"".join(texts)):
        texts = [without_markup(text.decode()).encode() if may_hold_markup(text) else text for text in texts]
    joined, spans = _search(texts, sought)
    snippets = [_snippet(joined, span) for span in spans]
    # What follows a passage has no bearing on whose words it holds.
    if mixed := [
        number
        for number, span in enumerate(spans)
        if strips and (span[_HABITUAL] or (span[_LINES_END] and may_be_mail(texts[number][: span[_LINES_END]])))
    ]:
        joined, main_spans = _search([main_text(texts[at].decode(), boilerplate).encode() for at in mixed], sought)
        for number, span in zip(mixed, main_spans, strict=True):
            if span[_WEIGHT] >= _MAIN_SHARE * spans[number][_WEIGHT]:
                snippets[number] = _snippet(joined, span)
    return snippets


def _snippet(joined: bytearray, span: list[int]) -> str:
    start, end, cut_before, cut_after, untidy, _, _, _ = span
    snippet = " ".join(joined[start:end].decode().split()) if untidy else joined[start:end].decode().strip()
    return "… " * cut_before + snippet + " …" * cut_after


def _search(texts: Sequence[bytes], sought: tuple[Any, ...]) -> tuple[bytearray, list[list[int]]]:
    """The texts end to end, and their `_best_spans` in that."""
    joined = bytearray(b" ").join([MARGIN, *texts, MARGIN])
    bounds = offsets_of([len(MARGIN) + 1, *[len(text) + 1 for text in texts]])[1:]
    return joined, _best_spans(np.frombuffer(joined, np.uint8), bounds, *sought).tolist()


def _surroundings(book: bytes, sought: tuple[Any, ...]) -> bytes:
    """The pages around the best passage. Cleaning all of a book would take several times as long as searching it."""
    joined, [(start, end, *_)] = _search([book], sought)
    return joined[max(0, start - _PAGES) : end + _PAGES].decode(errors="ignore").strip().encode()


def _marks(snippets: list[str], analyser: Analyser, features: Features, weights: Array) -> list[list[tuple[int, int]]]:
    """The spans of the query's weightier words. Those that overlap, such as a code and its parts, become one."""
    analysis = analyser.analyse([("", snippet) for snippet in snippets])
    tokens = analysis.tokens
    weighty = features[weights >= _MARKED_SHARE * weights.max(initial=0)]
    (found,) = (look_up(make_table(weighty, weighty), analysis.terms.view(np.uint64)) != MISSING).nonzero()
    texts = tokens.offsets.searchsorted(found, "right") - 1
    origins = offsets_of([len(snippet) + 2 for snippet in snippets])[texts] + 1
    starts, ends = tokens.starts[found] - origins, tokens.ends[found] - origins
    marks: list[list[tuple[int, int]]] = [[] for _ in snippets]
    for text, start, end in zip(texts.tolist(), starts.tolist(), ends.tolist(), strict=True):
        if snippets[text][start:end].lower() not in ALL_STOP_WORDS:
            while marks[text] and marks[text][-1][1] > start:
                start = min(start, marks[text].pop()[0])
            marks[text].append((start, end))
    return marks


@kernel
def _best_spans(text: Bytes, bounds: Ints, folding: Folding, lexicon: Hashes, boilerplate: Hashes, query: Any) -> Ints:
    """For each text: its passage's start and end, whether text comes before and after, whether it is `_untidy`, the
    weight of its match, whether it holds boilerplate, and the length up to its end if that holds a line break.
    """
    starts, positions = occurrences(text, bounds, folding, lexicon, query)
    spans = np.zeros((len(bounds) - 1, 8), np.int64)
    last = 0
    for number in range(len(spans)):
        first, top, bottom = last, bounds[number], bounds[number + 1] - 1
        while last < len(starts) and starts[last] < bottom:
            last += 1
        start, end = top, moved(text, top, int64(_LENGTH), bottom)
        # The script of the first characters tells how many bytes a window has.
        width = (end - top) * (_LENGTH - _LEAD_IN) // _LENGTH if end < bottom else end - top
        window, spans[number, 5] = _best_window(positions[first:last], query[-1], starts[first:last], width)
        if end < bottom:
            start, end = _span(text, top, bottom, max(top, window))
        for column, value in enumerate((start, end, int64(start > top), int64(end < bottom))):
            spans[number, column] = value
        spans[number, 4] = _untidy(text[start : end + 1])
        end = min(bottom, end + _OVERHANG)
        if len(boilerplate) > EMPTY_SLOTS:
            runs = runs_in(text[start:end], boilerplate)
            for run in range(len(runs)):
                spans[number, _HABITUAL] |= runs[run, 1] - runs[run, 0] > _LONGEST_LABEL
        for at in range(top, end):
            if text[at] == 10:
                spans[number, _LINES_END] = end - top
                break
    return spans


@kernel
def _best_window(positions: Ints, weights: Array, starts: Ints, width: int) -> tuple[int, int]:
    """Where the window starts whose distinct query terms weigh most, or 0; and their squared weight."""
    held = np.zeros(len(weights), np.int32)
    best = first = weight = heaviest = 0
    for i, position in enumerate(positions):
        weight += weights[position] ** 2 * (held[position] == 0)
        held[position] += 1
        while starts[i] - starts[first] > width:
            held[positions[first]] -= 1
            weight -= weights[positions[first]] ** 2 * (held[positions[first]] == 0)
            first += 1
        if weight > heaviest:
            heaviest, best = weight, starts[first]
    return best, heaviest


@kernel
def _span(text: Bytes, top: int, bottom: int, window: int) -> tuple[int, int]:
    """A span that holds the window, starts with its sentence if that is near, and ends at a space."""
    earliest = moved(text, window, int64(-_LEAD_IN), top)
    start = top if earliest == top else window
    for at in range(window, max(top + 1, earliest), -1):
        if text[at - 1] == 10 or (text[at - 1] == 32 and _code_before(text, at - 1) in _SENTENCE_ENDS):
            start = at
            break
    end = moved(text, start, int64(_LENGTH), bottom)
    for at in range(end, moved(text, window, int64(_LENGTH // 2), end), -1):
        if text[at] <= 32:
            return start, at
    return start, end


@kernel
def _code_before(text: Bytes, at: int) -> int:
    while is_inner(text[at - 1]):
        at -= 1
    return code_at(text, at - 1)[0]


@kernel
def _untidy(text: Bytes) -> bool:
    """Whether it may hold any white space but single spaces. The last byte only follows the text."""
    found = False
    for at in range(np.uint64(len(text) - 1)):
        byte, following = text[at], text[at + np.uint64(1)]
        found |= (byte < 32) | ((byte == 32) & (following == 32)) | ((byte >= 0xE1) & (byte <= 0xE3))
        found |= (byte == 0xC2) & (following <= 0xA0)
    return found
