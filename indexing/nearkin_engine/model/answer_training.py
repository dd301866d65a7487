"""Learns a collection's stock replies, and pools the questions that got the same answer."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from nearkin_engine.encoders.cohesion import COHESIVE, cohesion
from nearkin_engine.numeric.arrays import Array, Features, Hashes, offsets_of
from nearkin_engine.numeric.hashtable import make_table
from nearkin_engine.text.analyser import Analyser, Text
from nearkin_engine.text.boilerplate import Boilerplate
from nearkin_engine.text.stop_words import content_words
from nearkin_engine.vectors.added import SparseRows
from nearkin_engine.vectors.vectors import SPARSE_UNIT, Vectors

_MANY = 8
"""So many questions have shown whether they share a subject. Fewer may all put one problem in different words."""
_SUBSTANTIAL_WORDS = 4
_MOST_POOLED = 50
_POOL_FEATURES = 100


def pools_of(keys: list[int], vectors: Vectors, analyser: Analyser) -> tuple[Hashes, SparseRows]:
    """A pool for each answer's key, but 0, that several of the questions have; and a table from keys to pools."""
    groups = defaultdict(list)
    for row, key in enumerate(keys):
        groups[key].append(row)
    pools = {key: _pool(vectors, rows, analyser) for key, rows in groups.items() if key and len(rows) > 1}
    features = np.concatenate([np.zeros(0, np.uint32), *(pool[0] for pool in pools.values())])
    weights = np.concatenate([np.zeros(0, np.int16), *(pool[1] for pool in pools.values())])
    table = make_table(np.fromiter(pools, np.uint64), np.arange(len(pools)))
    return table, (offsets_of([len(pool[0]) for pool in pools.values()]), features, weights)


def stock_sentences(answers: list[dict[int, str]], questions: Sequence[Text]) -> Boilerplate:
    """The sentences that answer unlike questions, and are short, frequent, or a large share of all answers."""
    holders = defaultdict(list)
    for row, sentences in enumerate(answers):
        for key in sentences:
            holders[key].append(row)
    many = min(_MANY, max(4, sum(map(bool, answers)) // 3))
    suspects = {
        key: np.array(rows)
        for key, rows in holders.items()
        if len(rows) >= many or (len(rows) > 1 and content_words(answers[rows[0]][key]) < _SUBSTANTIAL_WORDS)
    }
    excess = cohesion(list(suspects.values()), lambda row: " ".join(questions[row]), len(questions))
    # Among few questions, one like pair is chance.
    needed = COHESIVE * (1 + 4 / np.array([len(rows) for rows in suspects.values()]))
    return Boilerplate.of(np.fromiter(suspects, np.uint64)[excess < needed])


def _pool(vectors: Vectors, rows: list[int], analyser: Analyser) -> tuple[Features, Array]:
    """The heaviest features of the rows' sum. Codes stay out, since an order number belongs to one document."""
    members = vectors.take(np.array(rows[:_MOST_POOLED]))
    features, positions = np.unique(members.features, return_inverse=True)
    sums = np.bincount(positions, members.weights, len(features))
    sums = sums * ((features < analyser.first_code) | analyser.is_trigram(features))
    kept = np.argsort(-sums, kind="stable")[: min(_POOL_FEATURES, int(np.count_nonzero(sums)))]
    return features[kept], np.ceil(sums[kept] * (SPARSE_UNIT - 1) / sums.max(initial=1)).astype(np.int16)
