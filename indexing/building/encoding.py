"""Encodes a corpus into rows."""

from collections.abc import Callable, Iterator

import numpy as np

from indexing.arrays import Ints
from indexing.building.embeddings import Embeddings
from indexing.building.reading import batches
from indexing.model.model import Encoded, Model
from indexing.parallel import map_ahead
from indexing.records import Corpus, Record
from indexing.segments.rows import Rows
from indexing.segments.segment import Segment


class Encoding:
    """Yields the corpus's rows, block by block. Meanwhile the lexicon of `model` gains each form that is met."""

    def __init__(self, model: Model, embeddings: Embeddings) -> None:
        self.model = model
        self._embeddings = embeddings

    def rows(
        self, corpus: Corpus, numbers: Ints, reusable: Segment | None, progress: Callable[[float], None]
    ) -> Iterator[Rows]:
        """The rows of `reusable`, which the same model made, stand for the documents that have not changed."""
        missing = np.ones(len(numbers), bool)
        for block in reusable.blocks(()) if reusable else ():
            places = numbers.searchsorted(block.changes).clip(max=len(numbers) - 1)
            (kept,) = (numbers[places] == block.changes).nonzero()
            missing[places[kept]] = False
            yield block.take(kept)

        unlearned: list[Encoded] = []
        done, total = 0, int(missing.sum())
        largest = 64 if self._embeddings.sentences else 2000
        for encoded in map_ahead(self._encode, batches(corpus, numbers[missing], largest)):
            yield encoded.rows
            done += len(encoded.rows)
            progress(done / total)
            unlearned.append(encoded)
            # Remaking the lexicon costs as much as it is large, so it waits for forms in proportion.
            if sum(len(batch.new_forms) for batch in unlearned) * 16 > len(self.model.analyser.lexicon):
                self._learn(unlearned)
        self._learn(unlearned)

    def _encode(self, records: list[Record]) -> Encoded:
        return self.model.encode(records, self._embeddings(records))

    def _learn(self, encoded: list[Encoded]) -> None:
        if encoded:
            forms, terms = (
                np.concatenate([e.new_forms for e in encoded]),
                np.concatenate([e.new_terms for e in encoded]),
            )
            self.model = self.model.with_analyser(self.model.analyser.knowing(forms, terms))
            encoded.clear()
