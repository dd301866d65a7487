"""The rows of a segment that a filter allows."""

import numpy as np

from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.numeric.bits import Bits, append_members, count_of

_EVERY_ROW = np.zeros(0, np.uint64)


class Selection:
    """With no bits given all rows are allowed, and `bits` is empty."""

    __slots__ = ("bits", "count", "share", "size")

    def __init__(self, bits: Bits | None, size: int) -> None:
        self.bits = _EVERY_ROW if bits is None else bits
        self.size = size
        self.count = size if bits is None else count_of(bits)
        self.share = self.count / max(1, size)

    @property
    def is_narrow(self) -> bool:
        """Whether so many rows are ruled out that an index needs to know."""
        return self.share < 0.98

    def rows(self) -> Ints:
        if not len(self.bits):
            return np.arange(self.size)
        rows = np.empty(self.count + 1, np.int64)
        return rows[: append_members(self.bits, 0, self.size, rows, 0)]
