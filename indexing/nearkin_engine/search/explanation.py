"""Why a hit matched."""

from functools import cache
from itertools import compress, pairwise

import numpy as np

from nearkin_engine.model.channels import ADDED_CHANNELS
from nearkin_engine.numeric.hashtable import MISSING, look_up, make_table
from nearkin_engine.results import Reasons
from nearkin_engine.text.analyser import Analyser, Analysis
from nearkin_engine.text.features import FIRST_ANSWER
from nearkin_engine.text.stop_words import ALL_STOP_WORDS
from nearkin_engine.text.tokens import fold_characters
from nearkin_engine.vectors.added import in_slot
from nearkin_engine.vectors.vectors import SPARSE_UNIT, Vectors
from nearkin_engine.vectors.weighting import CHANNELS

_MOST_WORDS = 10


def corrections_of(analysis: Analysis, analyser: Analyser) -> dict[int, str]:
    """For each corrected token, the word that was added beside it."""
    words = {}
    columns = analysis.corrected.tolist(), analysis.corrections.tolist(), analysis.spellings.tolist()
    for token, term, letters in zip(*columns, strict=True):
        plain = "".join(map(chr, filter(None, letters)))
        usual = analyser.words[term] if term < len(analyser.words) else plain
        words[token] = usual if fold_characters(usual, analyser.folding) == plain else plain
    return words


def reasons_for(query: Vectors, analysis: Analysis, analyser: Analyser, documents: Vectors) -> list[Reasons]:
    """For each row of `documents`, its score with the query, by channel and by the words that both hold.

    Stop words are named only if no others are shared.
    """
    terms, tokens = np.unique(analysis.terms, return_index=True)
    first_tokens = dict(zip(terms.tolist(), tokens.tolist(), strict=True))
    corrected = dict(zip(analysis.corrections.tolist(), corrections_of(analysis, analyser).values(), strict=True))
    used = analyser.subwords, bool(query.pretrained.size)
    shown = bool(query.dense.size), True, *used
    count = len(documents.dense)
    query_weights = look_up(make_table(query.features, query.weights), documents.features.astype(np.uint64))
    (shared,) = (query_weights != MISSING).nonzero()
    features, rows = documents.features[shared], documents.offsets.searchsorted(shared, "right") - 1
    parts = query_weights[shared] * documents.weights[shared] / SPARSE_UNIT**2
    trigram = analyser.is_trigram(features)
    dense = [documents[p] @ query[p][0].astype(float) * documents.scales[:, p] * query.scales[0, p] for p in range(2)]
    sparse = [np.bincount(rows, parts * kind, count) for kind in (~trigram, trigram & (features < FIRST_ANSWER))]
    added = {
        kind.name: np.bincount(rows, parts * in_slot(slot, features), count).round(6).tolist()
        for slot, kind in enumerate(ADDED_CHANNELS)
    }
    scores = np.column_stack([dense[0], *sparse, dense[1]]).round(6).tolist()

    order = np.lexsort((features, -parts, rows))
    order = order[~trigram[order]]
    bounds = rows[order].searchsorted(np.arange(count + 1)).tolist()
    heaviest = list(zip(features[order].tolist(), parts[order].round(6).tolist(), strict=True))

    @cache
    def spelling_of(term: int) -> str:
        return analysis.tokens.spelling(first_tokens[term]).lower() if term in first_tokens else corrected[term]

    reasons = []
    for row, (start, end) in enumerate(pairwise(bounds)):
        words = [(spelling_of(term), part) for term, part in heaviest[start : min(end, start + 5 * _MOST_WORDS)]]
        telling = [item for item in words if item[0] not in ALL_STOP_WORDS]
        channels = dict(compress(zip(CHANNELS, scores[row], strict=True), shown))
        channels |= {name: values[row] for name, values in added.items() if values[row]}
        reasons.append(Reasons(channels, dict((telling or words)[:_MOST_WORDS])))
    return reasons
