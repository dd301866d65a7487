"""Finds the passage of a text that best matches a query."""

from collections.abc import Sequence

import numpy as np

from indexing.arrays import Array, Features, Hashes, Ints
from indexing.hashtable import MISSING, home_slot, look_up
from indexing.kernels import kernel
from indexing.results import Passage
from indexing.text.analyser import Analyser, Analysis
from indexing.text.cleaning import without_quotations
from indexing.text.stop_words import ALL_STOP_WORDS
from indexing.text.tokens import Codes, Folding, lay_out, word_runs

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
    _, codes, bounds = lay_out(texts)
    strangers = query.tokens.forms[query.strangers[:50]], query.terms[query.strangers[:50]]
    spans = _best_spans(codes, bounds, analyser.folding, analyser.lexicon, *strangers, features, weights).tolist()
    passages = []
    for text, (start, end) in zip(texts, spans, strict=True):
        snippet = text[start:end]
        if not snippet.isprintable() or "  " in snippet:
            snippet = " ".join(snippet.split())
        snippet = ("… " if start else "") + snippet.strip() + (" …" if end < len(text) else "")
        passages.append(Passage(snippet, _marks(snippet, analyser, features, weights) if marked else []))
    return passages


@kernel
def _best_spans(
    codes: Codes,
    bounds: Ints,
    folding: Folding,
    lexicon: Hashes,
    strange_forms: Hashes,
    strange_terms: Ints,
    features: Features,
    weights: Array,
) -> Ints:
    """Each text's passage as (start, end). The query's words that the lexicon lacks are given with their terms."""
    forms, starts, ends = word_runs(codes, folding)
    terms = look_up(lexicon, forms)
    for token in range(len(terms) if len(strange_forms) else 0):
        for stranger in range(len(strange_forms) if terms[token] == MISSING else 0):
            if forms[token] == strange_forms[stranger]:
                terms[token] = strange_terms[stranger]
    matches = _matches(terms, features)
    spans = np.zeros((len(bounds) - 1, 2), np.int64)
    last = 0
    for number in range(len(spans)):
        first = last
        while last < len(starts) and starts[last] < bounds[number + 1]:
            last += 1
        window = _best_window(matches[first:last], weights, starts[first:last], ends[first:last]) - bounds[number]
        spans[number, 0], spans[number, 1] = _span(codes[bounds[number] : bounds[number + 1] - 1], max(0, window))
    return spans


@kernel
def _span(text: Codes, window: int) -> tuple[int, int]:
    """A span that holds the window, starts with its sentence if that is near, and ends at a space."""
    if len(text) <= _LENGTH:
        return 0, len(text)
    start = window if window > _LEAD_IN else 0
    for at in range(window, max(1, window - _LEAD_IN), -1):
        if text[at - 1] == 10 or (text[at - 1] == 32 and text[at - 2] in _SENTENCE_ENDS):
            start = at
            break
    end = min(len(text), start + _LENGTH)
    while window + _LENGTH // 2 < end < len(text) and text[end] > 32:
        end -= 1
    return start, end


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
def _best_window(matches: Ints, weights: Array, starts: Array, ends: Array) -> int:
    """Where the window starts whose distinct query terms weigh most, or 0."""
    matching = np.empty(len(matches) + 1, np.int64)
    count = 0
    for token in range(len(matches)):
        matching[count] = token
        count += matches[token] >= 0
    held = np.zeros(len(weights), np.int32)
    best = first = weight = heaviest = 0
    for token in matching[:count]:
        weight += weights[matches[token]] ** 2 * (held[matches[token]] == 0)
        held[matches[token]] += 1
        while matching[first] < token and ends[token] - starts[matching[first]] > _LENGTH - _LEAD_IN:
            place = matches[matching[first]]
            held[place] -= 1
            weight -= weights[place] ** 2 * (held[place] == 0)
            first += 1
        if weight > heaviest:
            heaviest, best = weight, starts[matching[first]]
    return best
