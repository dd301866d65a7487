"""The pretrained channel during a build: no document is put through the model twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.builds.build import Build
from nearkin_engine.corpus.reading import SHORTEST_CUT
from nearkin_engine.encoders import pinning, pretrained
from nearkin_engine.model.model import PRETRAINED_FOLDER
from nearkin_engine.model.reuse import matching_rows
from nearkin_engine.numeric.parallel import map_ahead
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.text.boilerplate import NO_BOILERPLATE, Boilerplate
from nearkin_engine.text.preparation import prepared
from nearkin_engine.vectors.weighting import quantise

if TYPE_CHECKING:
    from nearkin_engine.building.dask_cluster import DaskCluster

BATCH_SIZE = 32


@dataclass(frozen=True)
class Batch:
    """Documents to encode, on any machine. `known` has, by change number, the vectors that they already have."""

    records: Sequence[Record]
    known: dict[int, NDArray[np.int8]]
    options: BuildOptions
    boilerplate: Boilerplate

    def embedded(self, sentences: pretrained.SentenceEncoder | None) -> NDArray[np.int8]:
        if sentences is None:
            return np.zeros((len(self.records), 0), np.int8)
        return np.array(
            [
                self.known[record.change]
                if record.change in self.known
                else quantise(sentences(prepared([record], self.options, self.boilerplate)))[0]
                for record in self.records
            ]
        )


class Embeddings:
    """Pins the encoder in `folder`. If the previous build had the same one, its copy and its vectors are used."""

    def __init__(self, folder: Path, options: BuildOptions, languages: Sequence[str], previous: Build | None) -> None:
        self._options = options
        self.boilerplate = NO_BOILERPLATE
        """The sentences that the encoder is not shown."""
        self._known: dict[int, NDArray[np.int8]] = {}
        self._previous = None
        self.sentences = None
        if not options.encoder:
            return
        target = self._folder = folder / PRETRAINED_FOLDER
        if previous and _same_encoder(previous, options, languages):
            if pinning.pin_again(options.encoder, languages, previous.folder / PRETRAINED_FOLDER, target):
                self._previous = previous.segment
        else:
            pinning.pin(options.encoder, languages, target)
        self.sentences = pretrained.SentenceEncoder(target)

    def __call__(self, records: Sequence[Record], remember: bool = False) -> NDArray[np.int8]:
        vectors = self.batch(records).embedded(self.sentences)
        if remember:
            self._remember(records, vectors)
        return vectors

    def batch(self, records: Sequence[Record]) -> Batch:
        known = {}
        if self._previous:
            rows = self._previous.find([record.id for record in records])
            known = dict(zip(rows.changes.tolist(), rows.vectors.pretrained, strict=True))
            same = zip(records, matching_rows(records, rows).tolist(), strict=True)
            known |= {record.change: rows.vectors.pretrained[row] for record, row in same if row >= 0}
        if self._known:
            known |= {record.change: self._known[record.change] for record in records if record.change in self._known}
        return Batch(records, known, self._options, self.boilerplate)

    def of_sample(
        self, sample: Sequence[Record], dask: DaskCluster | None, progress: Callable[[float], None]
    ) -> NDArray[np.int8]:
        """The vectors of the training sample, which are remembered for when its documents are encoded."""
        if self.sentences is None:
            return self(sample)
        batches = (self.batch(sample[at : at + BATCH_SIZE]) for at in range(0, len(sample), BATCH_SIZE))
        if dask:
            results = dask.map(_embed, pretrained.SentenceEncoder, self._folder, batches)
        else:
            results = map_ahead(partial(_embed, self.sentences), batches)
        parts = []
        for part in results:
            parts.append(part)
            progress(min(1.0, len(parts) * BATCH_SIZE / len(sample)))
        vectors = np.vstack(parts)
        self._remember(sample, vectors)
        return vectors

    def _remember(self, records: Sequence[Record], vectors: NDArray[np.int8]) -> None:
        for record, vector in zip(records, vectors, strict=True) if self.sentences else ():
            if len(record.text) < SHORTEST_CUT:
                self._known[record.change] = vector


def _embed(sentences: pretrained.SentenceEncoder, batch: Batch) -> NDArray[np.int8]:
    return batch.embedded(sentences)


def _same_encoder(previous: Build, options: BuildOptions, languages: Sequence[str]) -> bool:
    old = previous.manifest
    return (
        old.options.encoder is not None
        and options.encoder is not None
        and pinning.resolve(old.options.encoder, old.languages) == pinning.resolve(options.encoder, languages)
        and old.options.strip_markup == options.strip_markup
    )
