"""Why a hit matched, and which hits are copies of one another."""

import numpy as np

from indexing.model.vectors import SPARSE_UNIT, Vectors
from indexing.model.weighting import CHANNELS
from indexing.results import Hit, Reasons
from indexing.text.analyser import Analyser, Analysis
from indexing.text.stop_words import ALL_STOP_WORDS
from indexing.text.tokens import fold

_MOST_WORDS = 10
_NEAR_IDENTICAL = 0.9


def corrections_of(analysis: Analysis, analyser: Analyser) -> dict[int, str]:
    """For each corrected token, the word that was added beside it."""
    words = {}
    columns = analysis.corrected.tolist(), analysis.corrections.tolist(), analysis.spellings.tolist()
    for token, term, letters in zip(*columns, strict=True):
        plain = "".join(map(chr, filter(None, letters)))
        usual = analyser.words[term] if term < len(analyser.words) else plain
        words[token] = usual if fold(usual, analyser.folding) == plain else plain
    return words


def reasons_for(query: Vectors, analysis: Analysis, analyser: Analyser, documents: Vectors) -> list[Reasons]:
    """For each row of `documents`, its score with the query, by channel and by the words that both hold.

    Stop words are named only if no others are shared.
    """
    terms, tokens = np.unique(analysis.terms, return_index=True)
    first_tokens = dict(zip(terms.tolist(), tokens.tolist(), strict=True))
    corrected = dict(zip(analysis.corrections.tolist(), corrections_of(analysis, analyser).values(), strict=True))
    used = analyser.subwords, bool(query.pretrained.size)
    dense = [documents[p] @ query[p][0].astype(float) * documents.scales[:, p] * query.scales[0, p] for p in range(2)]
    reasons = []
    for row in range(len(documents.dense)):
        document = documents.row(row)
        shared, ours, theirs = np.intersect1d(query.features, document.features, True, return_indices=True)
        parts = query.weights[ours].astype(float) * document.weights[theirs] / SPARSE_UNIT**2
        trigram = analyser.is_trigram(shared)
        scores = dense[0][row], parts[~trigram].sum(), parts[trigram].sum(), dense[1][row]
        shown = bool(query.dense.size), True, *used
        heaviest = np.flatnonzero(~trigram)[np.argsort(-parts[~trigram], kind="stable")[: 5 * _MOST_WORDS]]
        words = {
            analysis.tokens.spelling(first_tokens[term]).lower() if term in first_tokens else corrected[term]: part
            for term, part in zip(shared[heaviest].tolist(), parts[heaviest].round(6).tolist(), strict=True)
        }
        telling = [item for item in words.items() if item[0] not in ALL_STOP_WORDS]
        channels = {name: round(float(score), 6) for name, score, on in zip(CHANNELS, scores, shown, strict=True) if on}
        reasons.append(Reasons(channels, dict((telling or list(words.items()))[:_MOST_WORDS])))
    return reasons


def collapse(hits: list[Hit], documents: Vectors) -> list[Hit]:
    """The hits, best first, less those nearly identical to a better one, which counts them."""
    alike = np.add(*documents.products(documents)) >= _NEAR_IDENTICAL
    folded = np.zeros(len(hits), bool)
    kept = []
    for row, hit in enumerate(hits):
        if not folded[row]:
            copies = alike[row, row + 1 :] & ~folded[row + 1 :]
            folded[row + 1 :] |= copies
            hit.duplicates = int(copies.sum())
            kept.append(hit)
    return kept
