"""The two search kernels: one that scores every row, and one that scores only promising candidates.

`sums` (one for each row) and `lookup` (one for each known feature) come as zeros, and are left so.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.ann.index import STRIDE
from nearkin_engine.numeric.arrays import Floats, Hashes, Ints
from nearkin_engine.numeric.bits import Bits
from nearkin_engine.numeric.heap import INDEX, floor_of, heapify, pop
from nearkin_engine.numeric.kernels import int64, kernel, prefetch
from nearkin_engine.segments.postings import add_all, add_best
from nearkin_engine.segments.scoring import (
    SPARSE_SCORE,
    VACANT,
    Int32s,
    Scores,
    clear,
    dense_scores,
    offer,
    ranking,
    sparse_product,
    spread,
)

_AHEAD = 2
_TAKEN = -(1 << 31)
_FADING = 0.996


@kernel
def scan(query: Any, segment: Any, allowed: Ints, excluded: Ints, k: int, sums: Int32s) -> tuple[Ints, Ints]:
    """The best of the `allowed` rows and their scores, exactly."""
    vectors, postings, ranks, by_rank = segment
    add_all(query[4], query[5], postings, sums)
    for row in excluded:
        sums[row] = _TAKEN
    dense = dense_scores(query[:3], vectors[:3], allowed)
    best = np.full(k, VACANT, np.int64)
    for i, row in enumerate(allowed):
        if sums[np.uint64(row)] != _TAKEN:
            offer(best, dense[i], int64(sums[np.uint64(row)]), ranks, row)
    sums[: len(ranks)] = 0
    return ranking(best, by_rank)


@kernel
def search(
    query: Any,
    segment: Any,
    allowed: Bits,
    excluded: Ints,
    proposal: Any,
    k: int,
    budget: int,
    shortlist: int,
    least: int,
    sums: Int32s,
    lookup: NDArray[np.int16],
) -> tuple[Ints, Ints, float]:
    """The best rows that are found, their exact scores, and the estimate of a row that just failed to be a candidate.

    It reads `budget` postings. The candidates are the `shortlist` most promising rows that those name, and the rows of
    an index's `proposal`. At `least` so many of them get their exact score. An empty `allowed` allows all.
    """
    vectors, postings, ranks, by_rank = segment
    touched, read = add_best(query[4], query[5], postings, allowed, budget, sums)
    # Rows that share the query's rarer terms tend to share those that were not read, too.
    gain = SPARSE_SCORE / max(0.25, read) ** 0.7
    rows, partial, proposals, runner_up = _candidates(touched, shortlist, gain, proposal, excluded, sums)
    dense = dense_scores(query[:3], vectors[:3], rows)
    if proposals and not len(proposal[1]):
        runner_up += max(0.0, dense[:proposals].min())
    best = np.full(k, VACANT, np.int64)
    if read == 1:
        for i in range(len(rows)):
            offer(best, dense[i], int64(partial[i]), ranks, rows[i])
    else:
        unknown = spread(query, lookup)
        _rescore(best, vectors, ranks, rows, partial, dense, gain, least, lookup, unknown)
        clear(query, lookup)
    return *ranking(best, by_rank), runner_up


@kernel
def _candidates(
    touched: Any, shortlist: int, gain: float, proposal: Any, excluded: Ints, sums: Int32s
) -> tuple[Ints, Int32s, int, float]:
    """Distinct rows and what the postings gave each; how many at the front were proposed; the least estimate taken."""
    proposed, cells, guesses = proposal
    rows = np.empty(len(proposed) + len(touched), np.int64)
    partial = np.empty(len(rows), np.int32)
    for row in excluded:
        sums[row] = _TAKEN
    count = 0
    for row in proposed:
        rows[count], partial[count], sums[np.uint64(row)] = row, sums[np.uint64(row)], _TAKEN
        count += partial[count] != _TAKEN
    estimates = np.empty(len(touched), np.float32)
    proposals, gathered = count, partial[count:]
    for i, row in enumerate(touched):
        gathered[i], sums[row] = sums[row], 0
        estimates[i] = gathered[i] * gain + (guesses[cells[row // np.uint32(STRIDE)]] if len(cells) else 0)
    floor = floor_of(estimates, shortlist)
    for i in range(len(touched)):
        if estimates[i] >= floor and gathered[i] != _TAKEN:
            rows[count], partial[count] = touched[i], gathered[i]
            count += 1
    for row in proposed:
        sums[np.uint64(row)] = 0
    for row in excluded:
        sums[row] = 0
    return rows[:count], partial[:count], proposals, max(0.0, floor)


@kernel
def _rescore(
    best: Ints,
    vectors: Any,
    ranks: Int32s,
    rows: Ints,
    partial: Int32s,
    dense: Scores,
    gain: float,
    least: int,
    lookup: NDArray[np.int16],
    unknown: Hashes,
) -> None:
    """Offers the candidates in the order of their estimates.

    That ends once an estimate, plus the most that recent exact scores have exceeded theirs by, no longer reaches the
    k-th best.
    """
    offsets, features, weights = vectors[3], vectors[4], vectors[5]
    estimates = np.empty(len(rows), np.float32)
    for i in range(len(rows)):
        estimates[i] = dense[i] + partial[i] * gain
    heap = _promising(estimates, 5 * least)
    order = np.empty(len(heap), np.int64)
    slack = 0.0
    # A row's offset is fetched 2 * _AHEAD turns before it is scored, and its entries _AHEAD turns before.
    for turn in range(-2 * _AHEAD, len(order)):
        if turn + 2 * _AHEAD < len(order):
            order[turn + 2 * _AHEAD] = pop(heap, len(order) - turn - 2 * _AHEAD) & INDEX
            prefetch(offsets, rows[order[turn + 2 * _AHEAD]])
        if 0 <= turn + _AHEAD < len(order):
            row = rows[order[turn + _AHEAD]]
            for at in range(offsets[row], min(offsets[row + 1], offsets[row] + 256), 16):
                prefetch(features, at)
                prefetch(weights, at)
        if turn >= 0:
            i = order[turn]
            if turn >= least and estimates[i] + slack <= (-best[0] >> 32) + 1:
                return
            product = sparse_product(vectors, rows[i], lookup, unknown)
            slack = max(slack * _FADING, product * SPARSE_SCORE - partial[i] * gain)
            offer(best, dense[i], product, ranks, rows[i])


@kernel
def _promising(estimates: Floats, wanted: int) -> Ints:
    """A heap of (estimate, candidate) keys, for about the `wanted` best."""
    floor = floor_of(estimates, wanted)
    heap = np.empty(len(estimates), np.int64)
    size = int64(0)
    for i in range(len(estimates)):
        if estimates[i] >= floor:
            heap[size] = int64(estimates[i]) << 32 | i
            size += 1
    heapify(heap, size)
    return heap[:size]
