"""From analysed texts to the counts of their terms and sub-words."""

from dataclasses import replace

import numpy as np

from nearkin_engine.numeric.arrays import Floats, Hashes, Ints
from nearkin_engine.numeric.hashtable import make_table, table_items
from nearkin_engine.text import typos
from nearkin_engine.text.analyser import Analyser, Analysis
from nearkin_engine.text.features import TRIGRAM, Counts, count_features, features_of, trigram_keys
from nearkin_engine.text.tokens import Tokens

_TRIGRAMS = np.array([TRIGRAM])
_NOTHING = np.zeros(0, np.int64)


def trigrams_of(analyser: Analyser, tokens: Tokens, terms: Ints) -> tuple[Hashes, Ints]:
    spans = tokens.starts, tokens.ends
    return trigram_keys(tokens.codes, *spans, terms, tokens.offsets, analyser.folding, analyser.first_code)


def count(analyser: Analyser, analysis: Analysis, weights: Floats | None = None, groups: Ints | None = None) -> Counts:
    """A row for each analysed text or, with `groups`, for the texts from `groups[i]` to `groups[i + 1]` together."""
    tokens, terms = analysis.tokens, analysis.terms
    boosts, offsets = tokens.boosts, tokens.offsets
    trigrams, trigram_offsets = _NOTHING, np.zeros(len(offsets), np.int64)
    if analyser.subwords:
        keys, trigram_offsets = trigrams_of(analyser, tokens, terms)
        trigrams = features_of(analyser.table, keys, _TRIGRAMS)
    if len(analysis.corrected):
        terms, boosts, offsets = typos.with_corrections(
            terms, boosts, offsets, analysis.corrected, analysis.corrections
        )
    weights = np.ones(len(offsets) - 1, np.float32) if weights is None else weights
    groups = np.arange(len(offsets)) if groups is None else groups
    return Counts(*count_features((terms, boosts, offsets), (trigrams, trigram_offsets), weights, groups))


def with_trigrams(analyser: Analyser, tokens: Tokens, terms: Ints) -> tuple[Analyser, int]:
    """An analyser that also counts sub-words, and how many it knows."""
    trigrams = np.unique(trigrams_of(analyser, tokens, terms)[0])
    keys, features = table_items(analyser.table)
    numbers = np.arange(len(trigrams), dtype=np.uint64) + np.uint64(analyser.first_trigram)
    table = make_table(np.concatenate([keys, trigrams]), np.concatenate([features, numbers]))
    return replace(analyser, table=table, subwords=True), len(trigrams)
