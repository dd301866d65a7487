"""Tells whether a group of documents is about one thing, before any model has been trained."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from nearkin_engine.numeric.arrays import Array, Ints, offsets_of
from nearkin_engine.text.stop_words import ALL_STOP_WORDS

COHESIVE = 0.05
"""From this excess of similarity, a group has a subject in common."""

_MOST_MEMBERS = 30
_REFERENCE = 300
_CHARACTERS = 400
_STEM = 5
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]{2,}")


def cohesion(groups: Sequence[Ints], text_of: Callable[[int], str], count: int) -> Array:
    """For each group, its members' mean cosine with one another, less what the documents outside it reach.

    A group holds ascending numbers below `count`, of documents that come in random order. Cosines are of TF-IDF on
    the beginnings of words.
    """
    reference = min(count, _REFERENCE)
    if not groups:
        return np.zeros(0)
    used = np.unique(np.concatenate([np.arange(reference), *(group[:_MOST_MEMBERS] for group in groups)]))
    vectors = _vectors([text_of(number) for number in used.tolist()], reference)
    members = _indicator([used.searchsorted(group[:_MOST_MEMBERS]) for group in groups], len(used))
    filled = (np.diff(vectors.indptr) > 0).astype(float)
    sums, sizes = members @ vectors, members @ filled
    inside = ((sums * sums).sum(axis=1) - sizes) / np.maximum(1, sizes * (sizes - 1))

    cosines = (vectors[:reference] @ vectors[:reference].T).toarray()
    np.fill_diagonal(cosines, 0)
    outside = 1 - _indicator([group[: group.searchsorted(reference)] for group in groups], reference).toarray()
    # A group that holds nearly every document is compared with them all.
    outside[outside.sum(axis=1) < min(10, reference / 4)] = 1
    outside *= filled[:reference]
    others = outside.sum(axis=1)
    among_others = ((outside @ cosines) * outside).sum(axis=1) / np.maximum(1, others * (others - 1))
    across = ((sums @ vectors[:reference].T).toarray() * outside).sum(axis=1) / np.maximum(1, sizes * others)
    return np.asarray(inside - np.maximum(among_others, across))


def _indicator(rows: Sequence[Ints], columns: int) -> csr_array[np.float64]:
    offsets = offsets_of([len(row) for row in rows])
    return csr_array((np.ones(offsets[-1]), np.concatenate(rows), offsets), (len(rows), columns))


def _vectors(texts: list[str], reference: int) -> csr_array[np.float64]:
    """Unit rows. The first `reference` texts are a fair sample, and give the frequencies."""
    numbers: dict[str, int] = {}
    rows = []
    for text in texts:
        stems = {word[:_STEM] for word in _WORD.findall(text[:_CHARACTERS].lower()) if word not in ALL_STOP_WORDS}
        rows.append(np.array([numbers.setdefault(stem, len(numbers)) for stem in sorted(stems)], np.int64))
    present = _indicator(rows, max(1, len(numbers)))
    weights = present @ diags_array(1 + np.log((reference + 1) / (present[:reference].sum(axis=0) + 1)))
    return csr_array(diags_array(np.maximum((weights * weights).sum(axis=1), 1e-12) ** -0.5) @ weights)
