"""The search kernel: candidates from the postings and an index, then exact scores for the promising ones.

Tuples of arrays arrive as plain tuples, which Numba recognises far sooner than named ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexing.arrays import Features, Ints, Mask
from indexing.kernels import int64, kernel, prefetch
from indexing.model.vectors import SCORE_UNIT, SPARSE_UNIT
from indexing.segments.heap import heapify, pop, sift
from indexing.segments.postings import lists_of
from indexing.text.features import UNKNOWN

Int32s = NDArray[np.int32]
_ROW = 0xFFFFFFFF
_SPARSE_SCORE = SCORE_UNIT / SPARSE_UNIT**2
_LOWEST = -(1 << 62)
_BAND_SHIFT = 20
_GROUP = 8
_TAKEN = -1
_FADING = 0.97


@kernel
def top_rows(
    query: Any,
    vectors: Any,
    postings: Any,
    ranks: Int32s,
    by_rank: Int32s,
    allowed: Mask,
    excluded: Ints,
    proposed: Ints,
    k: int,
    budget: int,
    shortlist: int,
    sums: Int32s,
    lookup: NDArray[np.int16],
) -> tuple[Ints, Ints, float]:
    """The best rows, their scores in SCORE_UNITs, and how far to trust them.

    That is the k-th score's lead over a row that just failed to be a candidate both ways; it is infinite
    if all postings were read.

    Reads `budget` postings and takes the `shortlist` best rows that they give, and the `proposed` rows.
    An empty `allowed` allows all. `sums` (rows) and `lookup` (known features) are zero, and are left so.
    """
    touched, read = _accumulate(query[4], query[5], postings, allowed, budget, sums)
    for row in excluded:
        sums[row] = _TAKEN
    rows, partial, proposals, floor = _candidates(touched, shortlist, proposed, allowed, sums)
    for row in touched:
        sums[row] = 0
    for row in proposed:
        sums[row] = 0
    for row in excluded:
        sums[row] = 0
    dense = _dense_scores(query, vectors, rows)
    gain = _SPARSE_SCORE / max(0.25, read) ** 0.7
    if read == 1:
        best = np.full(k, -_LOWEST, np.int64)
        for i in range(len(rows)):
            _offer(best, dense[i], int64(partial[i]), ranks, rows[i])
    else:
        best = _rescore(query, vectors, ranks, rows, partial, dense, k, gain, shortlist, lookup)
    farthest = np.inf if proposals else 0.0
    for score in dense[:proposals]:
        farthest = min(farthest, score)
    lead = np.inf if read == 1 else ((-best[0] >> 32) - max(0.0, farthest) - floor * gain) / SCORE_UNIT

    found = 0
    for key in best:
        found += key != -_LOWEST
    top, scores = np.empty(found, np.int64), np.empty(found, np.int64)
    for size in range(k, 0, -1):
        worst = -pop(best, size)
        if size <= found:
            top[size - 1], scores[size - 1] = by_rank[_ROW - (worst & _ROW)], worst >> 32
    return top, scores, lead


@kernel
def _accumulate(
    features: Features, weights: NDArray[np.int16], postings: Any, allowed: Mask, budget: int, sums: Int32s
) -> tuple[Int32s, float]:
    """Adds up the lists that give most for their length. Returns the rows touched, and the share of the
    query's weight that was read, which is 1 only if all lists were."""
    table, offsets, rows, values = postings
    lists = lists_of(table, features)
    heap = np.empty(len(lists), np.int64)
    size = total = int64(0)
    energy = read = 0.0
    for number in lists:
        prefetch(offsets, max(0, number))
    for i, number in enumerate(lists):
        if number >= 0:
            length = offsets[number + 1] - offsets[number]
            heap[size] = int64(1e7 * np.log1p(float(weights[i]) ** 2 / length)) << 32 | i
            size += 1
            total += length
            energy += float(weights[i]) ** 2
    heapify(heap, size)
    complete = total <= budget
    touched = np.empty(min(total, budget, len(sums)) + 1, np.int32)
    count = 0
    longest = budget if complete else budget // min(4, size)
    while size and budget > 0:
        i = pop(heap, size) & _ROW
        size -= 1
        if size:
            following = offsets[lists[heap[0] & _ROW]]
            prefetch(rows, following)
            prefetch(values, following)
        start, weight = offsets[lists[i]], np.int32(weights[i])
        end = min(offsets[lists[i] + 1], start + min(budget, longest))
        budget -= end - start
        read += float(weight) ** 2 * (end - start) / (offsets[lists[i] + 1] - start)
        some_rows, some_values = rows[start:end], values[start:end]
        for j in range(len(some_rows)):
            row = np.uint32(some_rows[j])
            if len(allowed) == 0 or allowed[row]:
                touched[np.uint64(count)] = row
                count += sums[row] == 0
                sums[row] += weight * some_values[j]
    return touched[:count], 1.0 if complete else min(0.999, read / energy)


@kernel
def _candidates(
    touched: Int32s, shortlist: int, proposed: Ints, allowed: Mask, sums: Int32s
) -> tuple[Int32s, Int32s, int, int]:
    """Distinct allowed rows, with what the postings gave each; how many of them, first, were proposed; and the
    sum below which the postings' rows were left out."""
    floor = 0
    if len(touched) > shortlist:
        bands = np.zeros((1 << (31 - _BAND_SHIFT)) + 1, np.int32)
        for row in touched:
            bands[(sums[np.uint32(row)] >> _BAND_SHIFT) + 1] += 1
        floor, above = len(bands) - 1, 0
        while floor > 1 and above + bands[floor] < shortlist:
            above += bands[floor]
            floor -= 1
        floor -= 1
    rows = np.empty(min(len(touched), 2 * shortlist) + len(proposed), np.int32)
    partial = np.empty(len(rows), np.int32)
    count = on_floor = 0
    for row in proposed:
        if row >= 0 and sums[row] != _TAKEN and (len(allowed) == 0 or allowed[row]):
            rows[count], partial[count], sums[row] = row, sums[row], _TAKEN
            count += 1
    proposals = count
    for row in touched:
        band = sums[np.uint32(row)] >> _BAND_SHIFT
        if band > floor or (band == floor and on_floor < shortlist):
            on_floor += band == floor
            rows[count], partial[count], sums[row] = row, sums[row], _TAKEN
            count += 1
    return rows[:count], partial[:count], proposals, floor << _BAND_SHIFT


@kernel
def _dense_scores(query: Any, vectors: Any, rows: Int32s) -> NDArray[np.float64]:
    scores = np.zeros(len(rows))
    _add_products(scores, rows, query[0][0], query[2][0, 0], vectors[0], vectors[2], int64(0))
    _add_products(scores, rows, query[1][0], query[2][0, 1], vectors[1], vectors[2], int64(1))
    return scores


@kernel
def _add_products(scores: Any, rows: Int32s, query: Any, scale: float, matrix: Any, scales: Any, part: int) -> None:
    if scale == 0:
        return
    width = len(query)
    flat = matrix.reshape(-1)
    for i in range(len(rows)):
        if i + _GROUP < len(rows):
            prefetch(scales, 2 * int64(rows[i + _GROUP]))
            for line in range(0, width, 64):
                prefetch(flat, rows[i + _GROUP] * width + line)
        start = np.uint64(rows[i] * width)
        product = np.int32(0)
        for j in range(width):
            product = np.int32(product + np.int32(query[j]) * np.int32(flat[start + np.uint64(j)]))
        scores[i] += product * (np.float64(scale) * scales[rows[i], part]) * SCORE_UNIT


@kernel
def _rescore(
    query: Any,
    vectors: Any,
    ranks: Int32s,
    rows: Int32s,
    partial: Int32s,
    dense: NDArray[np.float64],
    k: int,
    gain: float,
    shortlist: int,
    lookup: NDArray[np.int16],
) -> Ints:
    """A heap of the best k, as negated (score, rank) keys.

    Candidates are taken by their estimates, in which `gain` makes up for the postings not read. That ends once an
    estimate, plus the most that recent exact scores have exceeded theirs by, no longer reaches the k-th best.
    """
    best = np.full(k, -_LOWEST, np.int64)
    offsets, features, weights = vectors[3], vectors[4], vectors[5]
    unknown = np.empty(len(query[4]), np.int64)
    count = 0
    for i, feature in enumerate(query[4]):
        if feature < UNKNOWN:
            lookup[feature] = query[5][i]
        else:
            unknown[count] = i
            count += 1
    heap = _promising(dense, partial, gain, 2 * shortlist)
    size = len(heap)
    group = np.empty(_GROUP, np.int64)
    slack = 0.0
    settled = False
    while size and not settled:
        taken = min(_GROUP, size)
        for member in range(taken):
            group[member] = pop(heap, size - member) & _ROW
            prefetch(offsets, int64(rows[group[member]]))
        size -= taken
        for i in group[:taken]:
            for at in range(offsets[rows[i]], min(offsets[rows[i] + 1], offsets[rows[i]] + 256), 16):
                prefetch(features, at)
                prefetch(weights, at)
        slack *= _FADING
        for i in group[:taken]:
            product = 0
            for at in range(np.uint64(offsets[rows[i]]), np.uint64(offsets[rows[i] + 1])):
                if features[at] < UNKNOWN:
                    product += lookup[features[at]] * weights[at]
                else:
                    for place in unknown[:count]:
                        product += query[5][place] * weights[at] * (query[4][place] == features[at])
            slack = max(slack, product * _SPARSE_SCORE - partial[i] * gain)
            _offer(best, dense[i], int64(product), ranks, rows[i])
        settled = (
            len(heap) - size >= max(k + _GROUP, shortlist // 6) and (heap[0] >> 32) + slack <= (-best[0] >> 32) + 1
        )
    for feature in query[4]:
        if feature < UNKNOWN:
            lookup[feature] = 0
    return best


@kernel
def _promising(dense: NDArray[np.float64], partial: Int32s, gain: float, most: int) -> Ints:
    """A heap of (estimate, candidate) keys, for the `most` candidates with the best estimates."""
    heap = np.empty(min(most, len(dense)), np.int64)
    for i in range(len(dense)):
        key = -(int64(dense[i] + partial[i] * gain) << 32 | i)
        if i < len(heap):
            heap[i] = key
        else:
            if i == len(heap):
                heapify(heap, i)
            if key < heap[0]:
                heap[0] = key
                sift(heap, len(heap), int64(0))
    for i in range(len(heap)):
        heap[i] = -heap[i]
    heapify(heap, len(heap))
    return heap


@kernel
def _offer(best: Ints, dense: float, sparse: int, ranks: Int32s, row: int) -> None:
    score = min(SCORE_UNIT, int64(np.floor(dense + sparse * _SPARSE_SCORE + 0.5)))
    if (score > 0 or sparse > 0) and score >= -best[0] >> 32:
        key = -(score << 32 | (_ROW - ranks[row]))
        if key < best[0]:
            best[0] = key
            sift(best, len(best), int64(0))
