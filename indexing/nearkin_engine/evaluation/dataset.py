"""The documents of an experiment, with their labels, splits and balanced samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nearkin_engine.corpus.reading import SHORTEST_CUT, TRAINING_WORDS, batches
from nearkin_engine.errors import NearkinError
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.records import Corpus, Record, Value

NO_LABEL = -1


class TooLittleDataError(NearkinError):
    """A collection that is too small, or too thinly labelled, for an experiment."""

    code = "too_little_data"


@dataclass(frozen=True)
class Dataset:
    """`records` are in random order. `labels` index `categories`, which run from the largest, or are NO_LABEL."""

    records: list[Record]
    labels: Ints
    categories: list[str]
    label_field: str | None
    collection_documents: int
    seed: int

    @classmethod
    def draw(cls, corpus: Corpus, label_field: str | None, most: int, seed: int) -> Self:
        """Labelled documents are taken first; the others only fill up, to train on. Very long texts are cut."""
        generator = np.random.default_rng(seed)
        numbers = corpus.numbers()
        wanted, others = _Pile(most), _Pile(most)
        for batch in batches(corpus, generator.permutation(numbers)):
            for row in generator.permutation(len(batch)):
                (wanted if label_field is None or label_field in batch[row].fields else others).add(batch[row])
            if wanted.full:
                break
        for record in others.records:
            wanted.add(record)
        records = [wanted.records[row] for row in generator.permutation(len(wanted.records))]

        names = np.array(
            [_name(record.fields.get(label_field, ())) if label_field else "" for record in records], object
        )
        distinct, positions, sizes = np.unique(names[names != ""], return_inverse=True, return_counts=True)
        order = np.argsort(-sizes, kind="stable")
        labels = np.full(len(records), NO_LABEL)
        labels[names != ""] = np.argsort(order)[positions]
        if label_field and (sizes > 1).sum() < 2:
            raise TooLittleDataError(
                f"The label field has {len(sizes):,} different values in {sizes.sum():,} documents. "
                "Name a field in which at least two values occur twice or more."
            )
        return cls(records, labels, distinct[order].tolist(), label_field, len(numbers), seed)

    def take(self, rows: Ints) -> list[Record]:
        return [self.records[row] for row in rows]

    def split(self, rows: Ints, one_in: int) -> tuple[Ints, Ints]:
        """The rows to train on, and those held out: one in so many of each label, and never a label's last."""
        labels = self.labels[rows]
        candidates = rows
        if self.label_field:
            shared = (labels != NO_LABEL) & (np.bincount(labels + 1)[labels + 1] > 1)
            candidates = rows[shared][np.argsort(labels[shared], kind="stable")]
        held = np.sort(candidates[one_in - 1 :: one_in])
        if len(held) < 2:
            kind = "documents that share a label with another" if self.label_field else "documents"
            raise TooLittleDataError(f"There are too few {kind} to hold some out for a test. Add more: 10 at least.")
        return np.setdiff1d(rows, held), held

    def balanced_shape(self, size: int, categories: int | None) -> tuple[int, int]:
        """How many of the largest labels a sample of at most `size` takes, and how many documents of each.

        By default it takes as many labels as it can without falling below half of the largest sample possible.
        """
        sizes = np.bincount(self.labels[self.labels != NO_LABEL])
        shares = np.minimum(sizes, size // np.arange(1, len(sizes) + 1))
        shares = shares[shares > 1][:categories]
        totals = shares * np.arange(1, len(shares) + 1)
        count = len(shares) if categories else int(np.flatnonzero(2 * totals >= totals[1:].max())[-1]) + 1
        return count, int(shares[count - 1])

    def balanced_sample(self, categories: int, each: int, repeat: int) -> Ints:
        """Rows in random order. A shape and a repeat always give the same ones, so methods meet the same samples."""
        generator = np.random.default_rng([self.seed, categories, each, repeat])
        parts = [generator.choice(np.flatnonzero(self.labels == label), each, False) for label in range(categories)]
        return generator.permutation(np.concatenate(parts))


class _Pile:
    def __init__(self, most: int) -> None:
        self.records: list[Record] = []
        self._most, self._words = most, 0

    @property
    def full(self) -> bool:
        return len(self.records) >= self._most or self._words >= TRAINING_WORDS

    def add(self, record: Record) -> None:
        if not self.full:
            self.records.append(replace(record, text=record.text[:SHORTEST_CUT]))
            self._words += self.records[-1].text.count(" ") + 1


def _name(values: Sequence[Value]) -> str:
    """A list is one label, whatever its order. A number that also has a spelling goes by that."""
    words = {value for value in values if isinstance(value, str)}
    return ", ".join(sorted(words or {str(value).removesuffix(".0") for value in values}))
