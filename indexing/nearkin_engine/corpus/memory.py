"""A corpus held in a list, with which tests and benchmarks build an index with no database."""

from collections.abc import Iterable, Sequence

import numpy as np

from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.records import Record


class MemoryCorpus:
    def __init__(self, records: Iterable[Record]) -> None:
        self._records = {record.change: record for record in records}
        self.change = max(self._records, default=0)

    def numbers(self) -> Ints:
        return np.array(sorted(self._records), np.int64)

    def read(self, numbers: Sequence[int]) -> list[Record]:
        return [self._records[number] for number in numbers if number in self._records]
