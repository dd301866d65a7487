"""A build's clusters: their ids and names, and the rule that puts any text into one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import BaseModel

from nearkin_engine.numeric.arrays import Floats, Ints
from nearkin_engine.numeric.kernels import kernel
from nearkin_engine.segments.rows import NO_CLUSTER
from nearkin_engine.vectors.vectors import Vectors


class Description(BaseModel, frozen=True):
    id: int
    label: str
    keywords: tuple[str, ...]


@dataclass(frozen=True)
class Clusters:
    """`rule` is (dense dimensions, clusters), and `centres` is (clusters, dense dimensions)."""

    descriptions: list[Description]
    rule: Floats
    centres: Floats

    @cached_property
    def ids(self) -> Ints:
        """With NO_CLUSTER last."""
        return np.array([*(description.id for description in self.descriptions), NO_CLUSTER])

    def assign(self, vectors: Vectors) -> Ints:
        """Each row's cluster id. A text with no dense vector has none, unless there is only one."""
        if len(self.descriptions) < 2:
            return np.full(len(vectors.dense), self.ids[0])
        return self.ids[strongest(vectors.floats(), self.rule)]


@kernel
def strongest(vectors: Floats, rule: Floats) -> Ints:
    """For each vector, the column of `rule` with the largest product, or -1 for a zero vector.

    Unlike BLAS, this sums in one order whatever the batch, so a document and its text always agree.
    """
    winners = np.full(len(vectors), -1, np.int64)
    products = np.empty(rule.shape[1], np.float32)
    for row in range(len(vectors)):
        products[:] = 0
        empty = True
        for dimension in range(vectors.shape[1]):
            value = vectors[row, dimension]
            if value:
                empty = False
                for cluster in range(len(products)):
                    products[cluster] += value * rule[dimension, cluster]
        for cluster in range(0 if empty else len(products)):
            if cluster == 0 or products[cluster] > products[winners[row]]:
                winners[row] = cluster
    return winners
