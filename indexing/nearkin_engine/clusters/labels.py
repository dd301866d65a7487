"""Names clusters by their most distinctive words."""

from collections.abc import Mapping

import numpy as np

from nearkin_engine.numeric.arrays import Array, Ints
from nearkin_engine.text.analyser import Analyser
from nearkin_engine.text.stop_words import STOP_WORDS
from nearkin_engine.text.vocabulary import stop_terms
from nearkin_engine.vectors.vectors import Vectors

KEYWORDS = 10
_LABEL_WORDS = 3
_SAME_ROOT = 5


def keywords_of(
    vectors: Vectors, labels: Ints, count: int, analyser: Analyser, new_words: Mapping[int, str] | None = None
) -> list[list[str]]:
    """For clusters 0 to `count` - 1, the words that weigh most there and least elsewhere.

    `new_words` spells terms that the analyser's vocabulary lacks; others of those cannot be keywords.
    """
    new_words = new_words or {}
    terms = np.setdiff1d(
        np.concatenate([np.arange(analyser.first_code), np.fromiter(new_words, np.int64)]),
        np.concatenate([stop_terms(analyser, language) for language in STOP_WORDS]),
    ).astype(np.uint32)
    weights = vectors.sparse(terms)
    overall: Array = weights.mean(axis=0)
    keywords = []
    for cluster in range(count):
        members = weights[np.flatnonzero(labels == cluster)]
        (present,) = np.bincount(members.indices, minlength=len(terms)).nonzero()
        mean = members.sum(axis=0)[present] / max(1, members.shape[0])
        # Each word's part in the divergence of the cluster from the whole; the 0.1 ranks a sole cluster's words.
        scores = mean * (np.log(mean / overall[present]) + 0.1)
        words: dict[str, str] = {}
        for term in terms[present[np.argsort(-scores, kind="stable")[: 10 * KEYWORDS]]].tolist():
            word = new_words.get(term) or analyser.words[term]
            if len(word) > 1 and word[0].isalpha() and len(words) < KEYWORDS:
                words.setdefault(word[:_SAME_ROOT], word)
        keywords.append(list(words.values()))
    return keywords


def labels_of(keywords: list[list[str]]) -> list[str]:
    """Each cluster's first keywords, with as many more as it takes to differ from the labels before it."""
    labels: list[str] = []
    taken: set[frozenset[str]] = set()
    for number, words in enumerate(keywords, 1):
        options = (words[:length] for length in range(_LABEL_WORDS, KEYWORDS + 1))
        chosen = next((option for option in options if option and frozenset(option) not in taken), None)
        taken.add(frozenset(chosen or ()))
        labels.append(", ".join(chosen or [*words[:_LABEL_WORDS], f"group {number}"]))
    return labels
