"""nearkin's own method, trained and searched as a build would be, but in memory."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from indexing.arrays import Ints, Mask
from indexing.bits import bits_of
from indexing.building.embeddings import Embeddings
from indexing.clusters.training import group
from indexing.model.model import Model
from indexing.model.training import train_encoder
from indexing.model.vectors import Vectors
from indexing.options import BuildOptions
from indexing.parallel import map_ahead
from indexing.records import Record
from indexing.segments.neighbours import segment_of
from indexing.segments.selection import Selection
from indexing.text.analyser import prepared
from indexing.text.languages import detect_languages

_NOTHING = np.zeros(0, np.int64)


@contextmanager
def embeddings_for(records: Sequence[Record], options: BuildOptions) -> Iterator[Embeddings]:
    """The pretrained channel, if any, which all of an experiment's trainings share."""
    languages = detect_languages(prepared(records, options), options.language)[0] if options.encoder else []
    with tempfile.TemporaryDirectory(prefix="nearkin-encoder-") as folder:
        yield Embeddings(Path(folder), options, languages, None)


class Own:
    def __init__(self, records: Sequence[Record], options: BuildOptions, embeddings: Embeddings) -> None:
        texts = prepared(records, options)
        pretrained = embeddings.of_sample(records, None, lambda _: None)
        trained = train_encoder(texts, *detect_languages(texts, options.language), pretrained, options, lambda _: None)
        self.model = replace(Model.blank(options), encoder=replace(trained.encoder, sentences=embeddings.sentences))
        self._vectors, self._embeddings = trained.vectors, embeddings

    def encode(self, records: Sequence[Record]) -> Vectors:
        parts = (records[start : start + 1000] for start in range(0, len(records), 1000))
        return Vectors.join([self.model.encode(part, self._embeddings(part, True)).rows.vectors for part in parts])

    def rank(self, queries: Sequence[Record], allowed: Mask, k: int) -> Ints:
        segment = segment_of(self._vectors, self.model.encoder.known_features)
        selection = Selection(bits_of(allowed), len(allowed))

        def best(query: Record) -> Ints:
            _, vector = self.model.encode_query((query.title, query.text))
            rows = _NOTHING if vector.is_blank else segment.top(vector, k, selection, _NOTHING, None)[0]
            return np.pad(rows, (0, k - len(rows)), constant_values=-1)

        return np.array(list(map_ahead(best, queries)))

    def cluster(self, records: Sequence[Record], count: int, seed: int) -> Ints:
        return group(self.encode(records), count, seed).labels
