"""The pretrained channel during a build: no document is put through the model twice."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexing.build import Build
from indexing.building.reading import SHORTEST_CUT
from indexing.model import pretrained
from indexing.model.model import PRETRAINED_FOLDER
from indexing.model.weighting import quantise
from indexing.options import BuildOptions
from indexing.records import Record
from indexing.text.analyser import prepare


class Embeddings:
    """Pins the encoder in `folder`. If the previous build had the same one, its copy and its vectors are used."""

    def __init__(self, folder: Path, options: BuildOptions, languages: Sequence[str], previous: Build | None) -> None:
        self._options = options
        self._known: dict[int, NDArray[np.int8]] = {}
        self._previous = None
        self.sentences = None
        if not options.encoder:
            return
        target = folder / PRETRAINED_FOLDER
        if previous and _same_encoder(previous, options, languages):
            target.mkdir()
            for path in (previous.folder / PRETRAINED_FOLDER).iterdir():
                os.link(path, target / path.name)
            self._previous = previous.segment
        else:
            pretrained.pin(options.encoder, languages, target)
        self.sentences = pretrained.SentenceEncoder(target)

    def __call__(self, records: Sequence[Record], remember: bool = False) -> NDArray[np.int8]:
        if self.sentences is None:
            return np.zeros((len(records), 0), np.int8)
        vectors = {}
        if self._previous:
            rows = self._previous.find([record.id for record in records])
            vectors = dict(zip(rows.changes.tolist(), rows.vectors.pretrained, strict=True))
        for record in records:
            if record.change in self._known:
                vectors[record.change] = self._known[record.change]
            elif record.change not in vectors:
                text = prepare((record.title, record.text), self._options)
                (vectors[record.change],) = quantise(self.sentences([text]))
                if remember and len(record.text) < SHORTEST_CUT:
                    self._known[record.change] = vectors[record.change]
        return np.array([vectors[record.change] for record in records])


def _same_encoder(previous: Build, options: BuildOptions, languages: Sequence[str]) -> bool:
    old = previous.manifest
    return (
        old.options.encoder is not None
        and options.encoder is not None
        and pretrained.resolve(old.options.encoder, old.languages) == pretrained.resolve(options.encoder, languages)
        and old.options.strip_markup == options.strip_markup
    )
