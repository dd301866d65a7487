"""A build's model: all that turns a text into a vector, a cluster and a confidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from nearkin_engine.clusters.assignment import Clusters, Description
from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.encoders.pretrained import SentenceEncoder
from nearkin_engine.encoders.profile import dense_share
from nearkin_engine.model.channels import Channels
from nearkin_engine.model.confidence import Confidence
from nearkin_engine.model.crossing import Crossing
from nearkin_engine.model.question import FULL_LENGTH, find_question
from nearkin_engine.model.reuse import with_digest
from nearkin_engine.numeric.arrays import Hashes, Ints, map_arrays, offsets_of, save_arrays
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.segments.rows import Rows
from nearkin_engine.text import counting
from nearkin_engine.text.analyser import Analyser, Analysis, Text
from nearkin_engine.text.boilerplate import NO_BOILERPLATE, Boilerplate
from nearkin_engine.text.features import UNKNOWN
from nearkin_engine.text.identification import identify
from nearkin_engine.text.preparation import Weighted, weighted
from nearkin_engine.vectors.vectors import Vectors
from nearkin_engine.vectors.weighting import quantise

ARRAYS_FILE, SETTINGS_FILE, PRETRAINED_FOLDER = "model.arrays", "model.json", "pretrained"
_ONE_PIECE = np.ones(1, np.float32), np.arange(2)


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


@dataclass(slots=True)
class EncodedQuery:
    """`is_narrowed` tells that the question was found in a part of the message.

    `length` counts the tokens of the main text. `strength` is as in `Encoder.encode_with_strengths`.
    """

    message: Weighted
    is_narrowed: bool
    analysis: Analysis
    length: int
    vector: Vectors
    strength: float
    crossing: Crossing | None = None


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    clusters: Clusters
    confidence: Confidence
    boilerplate: Boilerplate = NO_BOILERPLATE
    channels: Channels = field(default_factory=lambda: Channels.from_arrays({}))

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
        boilerplate = Boilerplate(arrays["boilerplate"]) if "boilerplate" in arrays else NO_BOILERPLATE
        encoder = Encoder.from_arrays(arrays, analyser, sentences)
        return cls(encoder, clusters, settings.confidence, boilerplate, Channels.from_arrays(arrays))

    def save(self, folder: Path) -> None:
        """Writes all but the pretrained encoder, which is pinned in the folder beforehand."""
        clusters, analyser = self.clusters, self.analyser
        arrays = self.encoder.arrays() | {"cluster_rule": clusters.rule, "cluster_centres": clusters.centres}
        save_arrays(folder / ARRAYS_FILE, arrays | self.channels.arrays() | {"boilerplate": self.boilerplate.table})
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

    def encode_query(self, text: Text) -> tuple[Analysis, Vectors]:
        query = self.read_query(text)
        return query.analysis, query.vector

    def read_query(
        self,
        text: Text,
        holds: Callable[[int], bool] = lambda term: term < UNKNOWN,
        is_new: Callable[[int], bool] | None = None,
        pretrained: NDArray[np.int8] | None = None,
        every_channel: bool = False,
    ) -> EncodedQuery:
        """`holds` tells whether a live document has a term, and `is_new` whether one that came after the build has.

        `pretrained` is that channel of the text as a document. `every_channel` asks for the added channels that the
        build did not use, too.
        """
        encoder, analyser = self.encoder, self.analyser
        whole = message = weighted(text, analyser.options, self.boilerplate)
        if analyser.options.strip_markup:
            message = find_question(whole, encoder, is_new)
        texts, weights = zip(*message.pieces(), strict=True)
        grouping = _ONE_PIECE if len(texts) == 1 else (np.array(weights, np.float32), np.array([0, len(texts)]))
        analysis = analyser.analyse(texts)
        analyser.correct(analysis, holds)
        counts = counting.count(analyser, analysis, *grouping)
        if encoder.sentences is None:
            pretrained = self._embed([message])
        elif pretrained is None or message is not whole:
            pretrained = quantise(encoder.sentences.query(message.main))
        length = int(analysis.tokens.offsets[1])
        share = 1.0 if analyser.options.dense_weight is not None else dense_share(length, encoder.median_words)
        vector, strengths = encoder.encode_with_strengths(encoder.without_stray_trigrams(counts), pretrained, share)
        # If the best part of a message is a few words long, it is likely a courtesy, and the question a foreign one.
        strength = float(strengths[0]) * (1 if message is whole else min(1, length / FULL_LENGTH) ** 2)
        vector = self.channels.added_to_query(analysis, vector, every_channel)
        crossing = Crossing.of(encoder, vector, self.languages_of(texts[:1], vector)[0]) if encoder.sentences else None
        return EncodedQuery(message, message is not whole, analysis, length, vector, strength, crossing)

    def _embed(self, messages: Sequence[Weighted]) -> NDArray[np.int8]:
        if self.encoder.sentences is None:
            return np.zeros((len(messages), 0), np.int8)
        return self.encoder.embed([message.main for message in messages])

    def languages_of(self, texts: Sequence[Text], vectors: Vectors) -> list[str | None]:
        """Each text's language, given its vector. It need not be one of those that the model was trained on."""
        if not self.encoder.dimensions:
            declared = self.analyser.options.language
            return [identify(text, None if declared == "auto" else declared) for text in texts]
        votes = self.encoder.votes(vectors).tolist()
        return [identify(text, self.analyser.languages[vote]) for text, vote in zip(texts, votes, strict=True)]

    def encode(self, records: Sequence[Record], pretrained: NDArray[np.int8] | None = None) -> Encoded:
        """`pretrained` spares the sentence encoder its work."""
        options = self.analyser.options
        messages = [weighted((record.title, record.text), options, self.boilerplate) for record in records]
        pieces = [message.pieces() for message in messages]
        analysis = self.analyser.analyse([text for own in pieces for text, _ in own])
        weights = np.array([weight for own in pieces for _, weight in own], np.float32)
        counts = counting.count(self.analyser, analysis, weights, offsets_of(list(map(len, pieces))))
        vectors = self.encoder.encode(counts, self._embed(messages) if pretrained is None else pretrained)
        languages = self.languages_of([own[0][0] for own in pieces], vectors)
        vectors = self.channels.added_to_documents(records, vectors, self.encoder)
        forms, first = np.unique(analysis.tokens.forms[analysis.out_of_vocabulary], return_index=True)
        rows = Rows.of(list(map(with_digest, records)), vectors, self.clusters.assign(vectors), languages)
        return Encoded(rows, forms, analysis.terms[analysis.out_of_vocabulary[first]])
