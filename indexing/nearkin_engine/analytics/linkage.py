"""Average linkage on a neighbour graph, by the nearest-neighbour chain (Murtagh, 1983)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Floats, Ints, Mask
from nearkin_engine.numeric.kernels import kernel

Int32s = NDArray[np.int32]


class Edges(NamedTuple):
    """Undirected edges, each listed from both ends. Those of node i run from `offsets[i]` to `offsets[i + 1]`."""

    offsets: Ints
    targets: Int32s
    weights: Floats

    @property
    def sources(self) -> Int32s:
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.int32), np.diff(self.offsets))


def undirected(neighbours: Int32s, weights: Floats) -> Edges:
    """The edges of a (nodes, k) graph whose weight is positive. Two nodes that list each other share one edge."""
    return Edges(*_undirected(neighbours, weights))


def average_linkage(edges: Edges, sizes: Ints, tied: Mask) -> Ints:
    """Each node's group, numbered from 0. Groups merge while the mean weight between their members is 1 or more.

    A node stands for `sizes` members. A pair with no edge counts as 0, so no merge is made that the full matrix of
    non-negative weights would refuse. The edges marked in `tied` are merged first, whatever the rest say.
    """
    return np.unique(_merge(*edges, sizes, tied), return_inverse=True)[1]


@kernel
def _undirected(neighbours: Int32s, weights: Floats) -> tuple[Ints, Int32s, Floats]:
    nodes, k = neighbours.shape
    kept = np.zeros((nodes, k), np.bool_)
    offsets = np.zeros(nodes + 2, np.int64)
    for node in range(nodes):
        for slot in range(k):
            other = neighbours[node, slot]
            kept[node, slot] = other >= 0 and weights[node, slot] > 0
            for back in range(k if 0 <= other < node else 0):
                kept[node, slot] &= not (neighbours[other, back] == node and kept[other, back])
            if kept[node, slot]:
                offsets[node + 2] += 1
                offsets[other + 2] += 1
    for node in range(nodes):
        offsets[node + 2] += offsets[node + 1]
    targets, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
    for node in range(nodes):
        for slot in range(k):
            for end in range(2 * kept[node, slot]):
                source, target = (neighbours[node, slot] + 0, node) if end else (node, neighbours[node, slot] + 0)
                targets[offsets[source + 1]], values[offsets[source + 1]] = target, weights[node, slot]
                offsets[source + 1] += 1
    return offsets[:-1], targets, values


@kernel
def _merge(offsets: Ints, targets: Int32s, weights: Floats, sizes: Ints, tied: Mask) -> Ints:
    nodes = len(sizes)
    # A group is named by one of its nodes, and `following` links its nodes in a ring.
    group, following, totals = np.arange(nodes), np.arange(nodes), sizes.copy()
    for node in range(nodes):
        for edge in range(offsets[node], offsets[node + 1]):
            if tied[edge] and group[node] != group[targets[edge]]:
                _join(group[node], group[targets[edge]], group, following, totals)
    sums, touched, chain = np.zeros(nodes), np.empty(nodes, np.int64), np.empty(nodes + 1, np.int64)
    finished = np.zeros(nodes, np.bool_)
    for start in range(nodes):
        length = 0
        while length or not finished[group[start]]:
            if not length:
                chain[0], length = group[start], 1
            own, previous = chain[length - 1], chain[length - 2] if length > 1 else -1
            count, node = 0, own
            while True:
                for edge in range(offsets[node], offsets[node + 1]):
                    other = group[targets[edge]]
                    if other != own and not finished[other]:
                        touched[count] = other
                        count += sums[other] == 0
                        sums[other] += float(weights[edge]) * sizes[node] * sizes[targets[edge]]
                node = following[node]
                if node == own:
                    break
            # The step back wins a tie, with a margin for rounding, so that the chain never runs in a circle.
            nearest, best = previous, sums[previous] / totals[previous] * (1 + 1e-9) if previous >= 0 else 0.0
            for other in touched[:count]:
                if sums[other] / totals[other] > best:
                    nearest, best = other, sums[other] / totals[other]
                sums[other] = 0
            if best < totals[own]:
                finished[own] = True
                length -= 1
            elif nearest == previous:
                _join(own, previous, group, following, totals)
                length -= 2
            else:
                chain[length] = nearest
                length += 1
    return group


@kernel
def _join(first: int, second: int, group: Ints, following: Ints, totals: Ints) -> None:
    large, small = (first, second) if totals[first] >= totals[second] else (second, first)
    node = small
    while group[node] != large:
        group[node] = large
        node = following[node]
    following[large], following[small] = following[small], following[large]
    totals[large] += totals[small]
