"""The sentences that a collection repeats out of habit: greetings, signatures, disclaimers, banners and form labels."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from nearkin_engine.numeric.arrays import Array, Hashes
from nearkin_engine.numeric.hashtable import MISSING, make_table, value_of
from nearkin_engine.numeric.kernels import kernel
from nearkin_engine.text.sentences import split

EMPTY_SLOTS = 2


@dataclass(frozen=True)
class Boilerplate:
    """A set of sentences' keys. It holds none of their text."""

    table: Hashes = field(default_factory=lambda: np.zeros((EMPTY_SLOTS, 2), np.uint64))

    @classmethod
    def of(cls, keys: Hashes) -> Self:
        return cls(make_table(keys, np.zeros(len(keys))))

    def __bool__(self) -> bool:
        return len(self.table) > EMPTY_SLOTS

    def spans_in(self, utf8: Array) -> list[list[int]]:
        """The runs of boilerplate in a text: a start and an end in bytes, and the same in code points."""
        runs: list[list[int]] = runs_in(utf8, self.table).tolist() if self else []
        return runs


NO_BOILERPLATE = Boilerplate()


@kernel
def runs_in(text: Array, table: Hashes) -> Array:
    spans, keys = split(text)
    count, last = 0, -2
    for i in range(len(keys)):
        if value_of(table, keys[i]) != MISSING:
            if i > last + 1:
                spans[count, 0], spans[count, 2] = spans[i, 0], spans[i, 2]
                count += 1
            spans[count - 1, 1], spans[count - 1, 3], last = spans[i, 1], spans[i, 3], i
    return spans[:count]
