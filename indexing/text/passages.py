"""Finds the passage of a text that best matches a query."""

from collections.abc import Sequence

import numpy as np

from indexing.arrays import Array, Features, Ints
from indexing.hashtable import MISSING, home_slot, look_up
from indexing.kernels import kernel
from indexing.results import Passage
from indexing.text.analyser import Analyser, Analysis
from indexing.text.cleaning import without_quotations
from indexing.text.stop_words import ALL_STOP_WORDS
from indexing.text.tokens import Codes

_LENGTH = 240
_LEAD_IN = 80
_MARKED_SHARE = 0.2
_SENTENCE_ENDS = tuple(map(ord, ".!?…"))


def best_passages(
    texts: Sequence[str], analyser: Analyser, query: Analysis, features: Features, weights: Array, marked: bool
) -> list[Passage]:
    """About 240 characters of each text. `features` and `weights` are the query's sparse vector."""
    if analyser.options.strip_markup:
        texts = [without_quotations(text) for text in texts]
    if not (marked and texts) and all(len(text) <= _LENGTH for text in texts):
        return [Passage(" ".join(text.split()), []) for text in texts]
    tokens = analyser.tokenise([("", text) for text in texts])
    terms = look_up(analyser.lexicon, tokens.forms)
    for stranger in query.strangers[:50].tolist() if len(query.strangers) and MISSING in terms else ():
        terms[tokens.forms == query.tokens.forms[stranger]] = query.terms[stranger]
    matches = _matches(terms, features)
    firsts = _best_windows(matches, weights, tokens.starts, tokens.ends, tokens.offsets)
    passages = []
    spans = _spans(tokens.codes, np.array([len(text) for text in texts]), firsts).tolist()
    for text, (start, end) in zip(texts, spans, strict=True):
        snippet = text[start:end]
        if not snippet.isprintable() or "  " in snippet:
            snippet = " ".join(snippet.split())
        snippet = ("… " if start else "") + snippet.strip() + (" …" if end < len(text) else "")
        passages.append(Passage(snippet, _marks(snippet, analyser, features, weights) if marked else []))
    return passages


@kernel
def _spans(codes: Codes, lengths: Ints, firsts: Ints) -> Ints:
    """For each text, a span that holds its window, starts with its sentence if that is near, and ends at a space."""
    spans = np.zeros((len(lengths), 2), np.int64)
    origin = 1
    for number, length in enumerate(lengths):
        text = codes[origin : origin + length]
        first = max(0, firsts[number] - origin) if length > _LENGTH else 0
        start = first if first > _LEAD_IN else 0
        for at in range(first, max(1, first - _LEAD_IN), -1):
            if text[at - 1] == 10 or (text[at - 1] == 32 and text[at - 2] in _SENTENCE_ENDS):
                start = at
                break
        end = min(length, start + _LENGTH)
        while first + _LENGTH // 2 < end < length and text[end] > 32:
            end -= 1
        spans[number, 0], spans[number, 1] = start, end
        origin += length + 2
    return spans


def _marks(snippet: str, analyser: Analyser, features: Features, weights: Array) -> list[tuple[int, int]]:
    """The spans of the query's weightier words; one that holds others, such as a code, replaces them."""
    analysis = analyser.analyse([("", snippet)])
    matches = _matches(analysis.terms, features)
    marks: list[tuple[int, int]] = []
    for token in np.flatnonzero(matches >= 0).tolist():
        weighty = weights[matches[token]] >= _MARKED_SHARE * weights.max()
        if weighty and analysis.tokens.spelling(token).lower() not in ALL_STOP_WORDS:
            start, end = int(analysis.tokens.starts[token]) - 1, int(analysis.tokens.ends[token]) - 1
            marks = [*(mark for mark in marks if mark[0] < start), (start, end)]
    return marks


@kernel
def _matches(terms: Ints, features: Features) -> Ints:
    """Each term's place among the features, or -1."""
    slots = 64
    while slots < 16 * len(features):
        slots *= 2
    places = np.full(slots, -1, np.int32)
    for place in range(len(features)):
        slot = home_slot(np.uint64(features[place]), slots)
        while places[slot] >= 0:
            slot = (slot + 1) & (slots - 1)
        places[slot] = place
    matches = np.empty(len(terms), np.int64)
    for token in range(len(terms)):
        slot = home_slot(np.uint64(terms[token]), slots)
        while places[slot] >= 0 and features[places[slot]] != terms[token]:
            slot = (slot + 1) & (slots - 1)
        matches[token] = places[slot]
    return matches


@kernel
def _best_windows(matches: Ints, weights: Array, starts: Ints, ends: Ints, offsets: Ints) -> Ints:
    """For each text, where the window starts whose distinct query terms weigh most."""
    best = np.zeros(len(offsets) - 1, np.int64)
    held = np.zeros(len(weights), np.int32)
    for text in range(len(best)):
        held[:] = 0
        first = offsets[text]
        weight = heaviest = 0
        for token in range(offsets[text], offsets[text + 1]):
            place = matches[token]
            if place < 0:
                continue
            weight += weights[place] ** 2 * (held[place] == 0)
            held[place] += 1
            while matches[first] < 0 or ends[token] - starts[first] > _LENGTH - _LEAD_IN:
                if matches[first] >= 0:
                    held[matches[first]] -= 1
                    weight -= weights[matches[first]] ** 2 * (held[matches[first]] == 0)
                first += 1
            if weight > heaviest:
                heaviest, best[text] = weight, starts[first]
    return best
