"""nearkin's own method, trained and searched as a build would be, but in memory."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from nearkin_engine.building.embeddings import Embeddings
from nearkin_engine.clusters.training import group
from nearkin_engine.encoders.habits import learn_boilerplate
from nearkin_engine.encoders.training import train_encoder
from nearkin_engine.model.model import Model
from nearkin_engine.numeric.arrays import Ints, Mask
from nearkin_engine.numeric.bits import bits_of
from nearkin_engine.numeric.parallel import map_ahead
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.retrieval.neighbours import segment_of
from nearkin_engine.segments.selection import Selection
from nearkin_engine.text.languages import detect_languages
from nearkin_engine.text.preparation import prepared
from nearkin_engine.vectors.vectors import Vectors

_NOTHING = np.zeros(0, np.int64)


@contextmanager
def embeddings_for(records: Sequence[Record], options: BuildOptions) -> Iterator[Embeddings]:
    """The pretrained channel, if any, which all of an experiment's trainings share."""
    languages = detect_languages(prepared(records, options), options.language)[0] if options.encoder else []
    with tempfile.TemporaryDirectory(prefix="nearkin-encoder-") as folder:
        yield Embeddings(Path(folder), options, languages, None)


class TrainedModel:
    def __init__(self, records: Sequence[Record], options: BuildOptions, embeddings: Embeddings) -> None:
        boilerplate = embeddings.boilerplate = learn_boilerplate(records, options)
        texts = prepared(records, options, boilerplate)
        pretrained = embeddings.of_sample(records, None, lambda _: None)
        trained = train_encoder(texts, *detect_languages(texts, options.language), pretrained, options, lambda _: None)
        encoder = replace(trained.encoder, sentences=embeddings.sentences)
        self.model = replace(Model.blank(options), encoder=encoder, boilerplate=boilerplate)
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
