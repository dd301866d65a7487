"""Encoded texts. The score of two texts is the dot product of their vectors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Features, Floats, Ints
from nearkin_engine.numeric.ragged import join_runs, take_runs

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SPARSE_UNIT = 32767
SCORE_UNIT = 1_000_000
"""Scores are rounded to millionths before they are compared, so that equal scores are equal everywhere."""
_SIEVE = 1 << 18


class Vectors(NamedTuple):
    """Vectors of length 1 (0 for a text with no words), in whole numbers, so that dot products are exact.

    Row i is `dense[i] * scales[i, 0]`, then `pretrained[i] * scales[i, 1]`, then a sparse part with
    `weights / SPARSE_UNIT` at `features`, from `offsets[i]` to `offsets[i + 1]`. The answer channel, which is among
    those features, comes on top of the length of 1.
    """

    dense: NDArray[np.int8]
    pretrained: NDArray[np.int8]
    scales: Floats
    offsets: Ints
    features: Features
    weights: NDArray[np.int16]

    @property
    def sparse_arrays(self) -> tuple[Ints, Features, NDArray[np.int16]]:
        return self.offsets, self.features, self.weights

    @property
    def is_blank(self) -> bool:
        """Whether no channel holds anything. With all weight on the dense ones, a text has no sparse part."""
        return not (len(self.features) or self.scales.any())

    def take(self, rows: Ints) -> Self:
        return type(self)(self.dense[rows], self.pretrained[rows], self.scales[rows], *take_runs(rows, *self[3:]))

    def row(self, row: int) -> Self:
        one = slice(row, row + 1)
        start, end = self.offsets[row : row + 2]
        sparse = np.array([0, end - start]), self.features[start:end], self.weights[start:end]
        return type(self)(self.dense[one], self.pretrained[one], self.scales[one], *sparse)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        whole = (np.concatenate([part[field] for part in parts]) for field in range(3))
        return cls._make([*whole, *join_runs([part[3:] for part in parts])])

    def floats(self, rows: Ints | slice = slice(None)) -> Floats:
        """Both dense parts side by side."""
        dense: Floats = self.dense[rows] * self.scales[rows, :1]
        return np.hstack([dense, self.pretrained[rows] * self.scales[rows, 1:]]) if self.pretrained.size else dense

    def sparse(self, columns: Features) -> csr_array[np.float64]:
        """The sparse part at these ascending features alone."""
        from scipy.sparse import csr_array

        # A table on the features' low bits rules out nearly all entries far sooner than a search would.
        possible = np.zeros(_SIEVE, bool)
        possible[columns % _SIEVE] = True
        kept = np.flatnonzero(possible[self.features & (_SIEVE - 1)])
        positions = np.searchsorted(columns, self.features[kept]).clip(max=len(columns) - 1)
        found = columns[positions] == self.features[kept]
        kept = kept[found]
        entries = self.weights[kept] / SPARSE_UNIT, positions[found]
        return csr_array((*entries, np.searchsorted(kept, self.offsets)), shape=(len(self.dense), len(columns)))

    def products(self, others: Self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The dense and the sparse part of each row's score with each of `others`, by NumPy and SciPy alone."""
        columns = np.unique(others.features)
        dense = np.zeros((len(self.dense), len(others.dense)))
        for part in range(2):
            if self[part].size:
                # Sums of products of bytes are exact in single precision up to a thousand dimensions.
                whole = self[part].astype(np.float32) @ others[part].astype(np.float32).T
                dense += whole * np.outer(self.scales[:, part].astype(float), others.scales[:, part])
        return dense, (self.sparse(columns) @ others.sparse(columns).T).toarray()
