"""Folds hits that are copies of one another, or that have the same answer."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Hashes, Ints
from nearkin_engine.numeric.hashtable import MISSING, filled, value_of
from nearkin_engine.numeric.kernels import int64, kernel
from nearkin_engine.records import ANSWER_FIELD
from nearkin_engine.results import Hit, Query
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.segments.scoring import SPARSE_SCORE, dense_scores
from nearkin_engine.segments.segment import best_hits
from nearkin_engine.segments.values import single_keys
from nearkin_engine.text.features import CODE, FIRST_ANSWER, TRIGRAM, kind_of
from nearkin_engine.vectors.vectors import SCORE_UNIT

_MOST_COLLAPSED = 2000
_NEAR_IDENTICAL = 0.9 * SCORE_UNIT
_FAINT = 0.2
"""A code with less than this share of a term's mean weight is in a signature or a quotation."""


def collapsed_hits(snapshot: Snapshot, query: Query, retrieve: Callable[[int], list[Hit]]) -> list[Hit]:
    """One hit for each group, best first. `retrieve` gives the best so many hits.

    Copies score alike, so once there are more groups than wanted, those wanted have all of their copies.
    """
    wanted = 3 * max(1, query.k)
    while True:
        hits = retrieve(wanted := min(wanted, _MOST_COLLAPSED))
        groups = _collapse(hits, snapshot, query.collapse == "answer") if hits else []
        if len(groups) > query.k or len(hits) < wanted or wanted == _MOST_COLLAPSED:
            return groups
        wanted *= 4


def _collapse(hits: list[Hit], snapshot: Snapshot, by_answer: bool) -> list[Hit]:
    """A group is shown by its best hit that has an answer, or else by its best hit."""
    rows, analyser = snapshot.rows_of([hit.id for hit in hits]), snapshot.model.analyser
    answers = single_keys(rows.fields, ANSWER_FIELD)
    leaders = _leaders(tuple(rows.vectors), answers, by_answer, analyser.first_code, analyser.first_trigram)
    groups: dict[int, list[int]] = {}
    for row, leader in enumerate(leaders.tolist()):
        groups.setdefault(leader, []).append(row)
    unanswered, shown = np.isnan(answers).tolist(), []
    for members in groups.values():
        chosen = min(members, key=unanswered.__getitem__)
        hits[chosen].duplicate_ids = tuple(hits[row].id for row in members if row != chosen)
        shown.append(hits[chosen])
    return best_hits(shown, len(shown))


@kernel
def _leaders(vectors: Any, answers: NDArray[np.float64], by_answer: bool, first_code: int, first_trigram: int) -> Ints:
    """For each row, the row that leads its group. With `by_answer`, no group holds two different answers."""
    dense, pretrained, scales, offsets, features, weights = vectors
    count = len(dense)
    leaders, lengths, group_answers = np.arange(count), np.zeros(count), answers.copy()
    for row in range(count):
        for weight in weights[offsets[row] : offsets[row + 1]]:
            lengths[row] += weight * weight
        lengths[row] = np.sqrt(lengths[row])
    for row in range(count):
        if leaders[row] != row:
            continue
        own = filled(features[offsets[row] : offsets[row + 1]], weights[offsets[row] : offsets[row + 1]])
        later = np.arange(row + 1, count)
        scores = dense_scores((dense[row:], pretrained[row:], scales[row:]), vectors[:3], later)
        for i, other in enumerate(later):
            if leaders[other] != other or scores[i] + lengths[row] * lengths[other] * SPARSE_SCORE < _NEAR_IDENTICAL:
                continue
            if by_answer and abs(answers[other] - group_answers[row]) > 0:
                continue
            product = 0
            for at in range(offsets[other], offsets[other + 1]):
                if features[at] < FIRST_ANSWER:
                    product += max(0, value_of(own, np.uint64(features[at]))) * weights[at]
            if scores[i] + product * SPARSE_SCORE < _NEAR_IDENTICAL:
                continue
            theirs = filled(features[offsets[other] : offsets[other + 1]], weights[offsets[other] : offsets[other + 1]])
            kinds = first_code, first_trigram
            if _has_codes_of(own, vectors, int64(other), kinds) and _has_codes_of(theirs, vectors, row, kinds):
                leaders[other] = row
                if np.isnan(group_answers[row]):
                    group_answers[row] = answers[other]
    merged = np.arange(count)
    for row in range(count if by_answer else 0):
        for earlier in range(row if leaders[row] == row else 0):
            if leaders[earlier] == earlier and group_answers[earlier] == group_answers[row]:
                merged[row] = earlier
                break
    return merged[leaders]


@kernel
def _has_codes_of(table: Hashes, vectors: Any, row: int, kinds: tuple[int, int]) -> bool:
    """Whether a table of features has all of the row's numbers, versions and error codes."""
    offsets, features, weights = vectors[3], vectors[4], vectors[5]
    terms = total = heaviest_missing = 0
    for at in range(offsets[row], offsets[row + 1]):
        kind = kind_of(int64(features[at]), kinds[0], kinds[1])
        if kind < TRIGRAM:
            terms += 1
            total += weights[at]
        if kind == CODE and value_of(table, np.uint64(features[at])) == MISSING:
            heaviest_missing = max(heaviest_missing, int64(weights[at]))
    return heaviest_missing * terms <= _FAINT * total
