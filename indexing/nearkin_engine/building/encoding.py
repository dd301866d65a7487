"""Encodes a corpus into rows."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nearkin_engine.building.embeddings import BATCH_SIZE, Batch, Embeddings
from nearkin_engine.corpus.reading import batches
from nearkin_engine.errors import EmptyCorpusError
from nearkin_engine.model.model import Encoded, Model
from nearkin_engine.model.reuse import reuse_rows
from nearkin_engine.numeric.arrays import Hashes, Ints, Mask
from nearkin_engine.numeric.parallel import map_ahead
from nearkin_engine.records import Corpus, Record
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.segment import Segment

if TYPE_CHECKING:
    from nearkin_engine.building.dask_cluster import DaskCluster

_STRETCH = 1 << 20
_LARGEST_BATCH = 2000


class Encoding:
    """Yields the corpus's rows, block by block. Meanwhile the lexicon of `model` gains each form that is met."""

    def __init__(self, model: Model, embeddings: Embeddings, folder: Path, dask: DaskCluster | None) -> None:
        """`folder` is the build's, with the pretrained encoder in it."""
        self.model = model
        self._embeddings, self._folder, self._dask = embeddings, folder, dask

    def rows(
        self, corpus: Corpus, numbers: Ints, reusable: Segment | None, progress: Callable[[float], None]
    ) -> Iterator[Rows]:
        """The rows of `reusable`, which the same model made, stand for the documents whose words are the same."""
        missing = np.ones(len(numbers), bool)
        for block in reusable.blocks(()) if reusable else ():
            positions = numbers.searchsorted(block.changes).clip(max=len(numbers) - 1)
            (kept,) = (numbers[positions] == block.changes).nonzero()
            missing[positions[kept]] = False
            if len(kept):
                yield block.take(kept)

        if reusable:
            for records in _missing(corpus, numbers, missing.copy(), _LARGEST_BATCH):
                progress(0)
                for block in reuse_rows(records, reusable.find([record.id for record in records]))[0]:
                    missing[numbers.searchsorted(block.changes)] = False
                    yield block

        unlearned: list[tuple[Hashes, Ints]] = []
        done, total = 0, int(missing.sum())
        largest = 2 * BATCH_SIZE if self._embeddings.sentences else _LARGEST_BATCH
        work = (self._embeddings.batch(records) for records in _missing(corpus, numbers, missing, largest))
        if self._dask and total:
            self.model.save(self._folder)
            results = self._dask.map(_encode, Model.load, self._folder, work)
        else:
            results = map_ahead(lambda batch: _encode(self.model, batch), work)
        for encoded in results:
            yield encoded.rows
            done += len(encoded.rows)
            progress(done / total)
            if len(encoded.new_forms):
                unlearned.append((encoded.new_forms, encoded.new_terms))
            # Remaking the lexicon costs as much as it is large, so it waits for forms in proportion.
            if sum(len(forms) for forms, _ in unlearned) * 16 > len(self.model.analyser.lexicon):
                self._learn(unlearned)
        self._learn(unlearned)
        if not done and missing.all():
            raise EmptyCorpusError("Every document was replaced or deleted during the build. Run it again.")

    def _learn(self, unlearned: list[tuple[Hashes, Ints]]) -> None:
        if unlearned:
            forms, terms = map(np.concatenate, zip(*unlearned, strict=True))
            self.model = self.model.with_analyser(self.model.analyser.with_forms(forms, terms))
            unlearned.clear()


def _missing(corpus: Corpus, numbers: Ints, missing: Mask, largest: int) -> Iterator[list[Record]]:
    for at in range(0, len(numbers), _STRETCH):
        yield from batches(corpus, numbers[at : at + _STRETCH][missing[at : at + _STRETCH]], largest)


def _encode(model: Model, batch: Batch) -> Encoded:
    return model.encode(batch.records, batch.embedded(model.encoder.sentences))
