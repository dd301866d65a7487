"""Finds the passage of a text that best matches a query."""

import re
from collections.abc import Sequence

import numpy as np

from indexing.arrays import Features, Ints
from indexing.hashtable import MISSING, home_slot, look_up
from indexing.kernels import kernel
from indexing.results import Passage
from indexing.text.analyser import Analyser, Analysis
from indexing.text.cleaning import clean_text

_LENGTH = 240
_LEAD_IN = 80
_MARKED_SHARE = 0.3
_SENTENCE_START = re.compile(r"(?s:.*)(?:[.!?…]\s+|\n)")


def best_passages(
    texts: Sequence[str], analyser: Analyser, query: Analysis, features: Features, weights: Ints, marked: bool
) -> list[Passage]:
    """About 240 characters of each text. `features` and `weights` are the query's sparse vector."""
    if analyser.options.strip_markup:
        texts = [clean_text(text) for text in texts]
    if not marked and all(len(text) <= _LENGTH for text in texts):
        return [Passage(" ".join(text.split()), []) for text in texts]
    tokens = analyser.tokenise([("", text) for text in texts])
    terms = look_up(analyser.lexicon, tokens.forms)
    for stranger in query.strangers[:50].tolist() if len(query.strangers) and MISSING in terms else ():
        terms[tokens.forms == query.tokens.forms[stranger]] = query.terms[stranger]
    matches = _matches(terms, features)
    best = _best_windows(matches, weights, tokens.starts, tokens.ends, tokens.offsets).tolist()

    passages = []
    origin = 1
    for text, first in zip(texts, best, strict=True):
        start, end = _span(text, max(0, first - origin))
        snippet = ("… " if start else "") + " ".join(text[start:end].split()) + (" …" if end < len(text) else "")
        passages.append(Passage(snippet, _marks(snippet, analyser, features, weights) if marked else []))
        origin += len(text) + 2
    return passages


def _span(text: str, first: int) -> tuple[int, int]:
    """A span that holds the window from `first`, starts with its sentence if that is near, and ends between words."""
    if len(text) <= _LENGTH:
        return 0, len(text)
    sentence = _SENTENCE_START.match(text, max(0, first - _LEAD_IN), first)
    start = sentence.end() if sentence else first if first > _LEAD_IN else 0
    end = max(start + _LENGTH, first + _LENGTH - _LEAD_IN)
    if end >= len(text):
        return start, len(text)
    space = text.rfind(" ", first, end + 1)
    return start, space if space > first else end


def _marks(snippet: str, analyser: Analyser, features: Features, weights: Ints) -> list[tuple[int, int]]:
    """The spans of the query's weightier words; one that holds others, such as a code, replaces them."""
    analysis = analyser.analyse([("", snippet)])
    matches = _matches(analysis.terms, features)
    marks: list[tuple[int, int]] = []
    for token in np.flatnonzero(matches >= 0).tolist():
        if weights[matches[token]] >= _MARKED_SHARE * weights.max():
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
def _best_windows(matches: Ints, weights: Ints, starts: Ints, ends: Ints, offsets: Ints) -> Ints:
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
