"""A seeded sample of documents that does not depend on how they are split into segments, so all workers agree."""

from collections.abc import Iterable

import numpy as np

from nearkin_engine.numeric.arrays import Hashes, Ints
from nearkin_engine.segments.rows import Rows

LARGEST_KEY = 2**64 - 1


def random_keys(changes: Ints, seed: int) -> Hashes:
    """A distinct random number for each version of a document, by the finaliser of SplitMix64."""
    mixed = changes.astype(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(mixed ^ (mixed >> np.uint64(31)))


def sample_rows(blocks: Iterable[Rows], size: int, seed: int, last: int = LARGEST_KEY) -> Rows | None:
    """The `size` rows with the lowest random keys, none above `last`, in that order. None if there are none."""
    sample: Rows | None = None
    for block in blocks:
        (wanted,) = (random_keys(block.changes, seed) <= np.uint64(last)).nonzero()
        if len(wanted):
            rows = block if len(wanted) == len(block) else block.take(wanted)
            rows = Rows.join([sample, rows]) if sample else rows
            sample = rows.take(np.argsort(random_keys(rows.changes, seed))[:size])
            if len(sample) == size:
                last = int(random_keys(sample.changes, seed)[-1])
    return sample
