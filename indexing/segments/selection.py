"""The rows of a segment that a filter allows, in the forms that search needs."""

from functools import cached_property

import numpy as np

from indexing.arrays import Array, Ints, Mask


class Selection:
    """With no mask given all rows are allowed, and `mask` is empty."""

    def __init__(self, mask: Mask | None, size: int) -> None:
        self.mask = np.zeros(0, bool) if mask is None else mask
        self.count = size if mask is None else int(np.count_nonzero(mask))
        self.share = self.count / max(1, size)

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.mask) if len(self.mask) else np.arange(self.count)

    @cached_property
    def bitmap(self) -> Array | None:
        """None when so few rows are ruled out that an index need not know."""
        return np.packbits(self.mask, bitorder="little") if self.share < 0.98 else None
