"""A build's model: all that turns a text into a vector, a cluster and a confidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from nearkin_engine.clusters.assignment import Clusters, Description
from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.encoders.pretrained import SentenceEncoder
from nearkin_engine.model.confidence import Confidence
from nearkin_engine.numeric.arrays import Hashes, Ints, map_arrays, save_arrays
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.segments.rows import Rows
from nearkin_engine.text import counting
from nearkin_engine.text.analyser import Analyser, Analysis, Text
from nearkin_engine.text.preparation import prepare, prepared
from nearkin_engine.vectors.vectors import Vectors

ARRAYS_FILE, SETTINGS_FILE, PRETRAINED_FOLDER = "model.arrays", "model.json", "pretrained"


class _Settings(BaseModel):
    options: BuildOptions
    languages: list[str]
    clusters: list[Description]
    confidence: Confidence


@dataclass(frozen=True)
class Encoded:
    """A batch of documents, and the forms in it that the lexicon lacks, with their terms."""

    rows: Rows
    new_forms: Hashes
    new_terms: Ints


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    clusters: Clusters
    confidence: Confidence

    @classmethod
    def blank(cls, options: BuildOptions) -> Self:
        """Matches by words alone, and has no clusters."""
        nothing = np.zeros((0, 0), np.float32)
        plain = options.model_copy(update={"normalizer": "stem", "mystem_binary": None})
        return cls(Encoder.blank(plain), Clusters([], nothing, nothing), Confidence())

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings = _Settings.model_validate_json((folder / SETTINGS_FILE).read_bytes())
        arrays = map_arrays(folder / ARRAYS_FILE)
        analyser = Analyser.from_arrays(arrays, settings.options, settings.languages)
        sentences = SentenceEncoder(folder / PRETRAINED_FOLDER) if settings.options.encoder else None
        clusters = Clusters(settings.clusters, arrays["cluster_rule"], arrays["cluster_centres"])
        return cls(Encoder.from_arrays(arrays, analyser, sentences), clusters, settings.confidence)

    def save(self, folder: Path) -> None:
        """Writes all but the pretrained encoder, which is pinned in the folder beforehand."""
        clusters, analyser = self.clusters, self.analyser
        arrays = self.encoder.arrays() | {"cluster_rule": clusters.rule, "cluster_centres": clusters.centres}
        save_arrays(folder / ARRAYS_FILE, arrays)
        settings = _Settings(
            options=analyser.options,
            languages=list(analyser.languages),
            clusters=clusters.descriptions,
            confidence=self.confidence,
        )
        (folder / SETTINGS_FILE).write_text(settings.model_dump_json(indent=1), encoding="utf-8")

    @property
    def analyser(self) -> Analyser:
        return self.encoder.analyser

    def with_analyser(self, analyser: Analyser) -> Self:
        return replace(self, encoder=replace(self.encoder, analyser=analyser))

    def encode_query(
        self, text: Text, is_new: Callable[[int], bool] = lambda term: False, pretrained: NDArray[np.int8] | None = None
    ) -> tuple[Analysis, Vectors]:
        texts = [prepare(text, self.analyser.options)]
        analysis = self.analyser.analyse(texts)
        self.analyser.correct(analysis, is_new)
        counts = self.encoder.without_stray_trigrams(counting.count(self.analyser, analysis))
        return analysis, self.encoder.encode(counts, self.encoder.embed(texts) if pretrained is None else pretrained)

    def encode(self, records: Sequence[Record], pretrained: NDArray[np.int8] | None = None) -> Encoded:
        """`pretrained` spares the sentence encoder its work."""
        texts = prepared(records, self.analyser.options)
        analysis = self.analyser.analyse(texts)
        pretrained = self.encoder.embed(texts) if pretrained is None else pretrained
        vectors = self.encoder.encode(counting.count(self.analyser, analysis), pretrained)
        forms, first = np.unique(analysis.tokens.forms[analysis.out_of_vocabulary], return_index=True)
        rows = Rows.of(records, vectors, self.clusters.assign(vectors))
        return Encoded(rows, forms, analysis.terms[analysis.out_of_vocabulary[first]])
