"""The one encoder, for documents and queries alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.encoders.pretrained import SentenceEncoder
from nearkin_engine.numeric.arrays import Array, Floats, Ints
from nearkin_engine.options import BuildOptions
from nearkin_engine.text.analyser import Analyser, Text
from nearkin_engine.text.features import UNKNOWN, Counts
from nearkin_engine.text.stop_words import STOP_WORDS
from nearkin_engine.text.vocabulary import stop_word_analyser
from nearkin_engine.vectors import weighting
from nearkin_engine.vectors.vectors import Vectors

_TABLES = {"affinity": "affinity", "idf": "idf", "dense_rows": "places", "table": "table", "mix": "mix"}
"""Each field's name among a build's arrays."""


@dataclass(frozen=True)
class Encoder:
    """Each language is modelled as if it were alone, so `idf`, `dense_rows` and `mix` have a row for each.

    `dense_rows` gives a feature's row in the dense `table`, or -1. `mix` holds the channels' weights.
    `median_words` is the length of the collection's documents.
    """

    analyser: Analyser
    affinity: Floats
    idf: Floats
    dense_rows: NDArray[np.int32]
    table: Floats
    mix: Floats
    median_words: float = 1.0
    sentences: SentenceEncoder | None = None

    @classmethod
    def blank(cls, options: BuildOptions) -> Self:
        """Matches by words alone, for a collection that has no build yet."""
        analyser = stop_word_analyser(options)
        known = analyser.first_trigram
        idf = np.array([[0.2] * known + [1.0] * 3], np.float32)
        nothing = np.zeros((0, 0), np.float32)
        return cls(analyser, nothing, idf, np.full((1, known), -1, "i4"), nothing, np.array([[0, 1, 0, 0]], "f4"))

    def arrays(self) -> dict[str, Array]:
        tables = {f"encoder_{stored}": getattr(self, name) for name, stored in _TABLES.items()}
        return self.analyser.arrays() | tables | {"encoder_median_words": np.array([self.median_words])}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], analyser: Analyser, sentences: SentenceEncoder | None) -> Self:
        # Builds of format 1 do not record the length, and only those of short documents have sub-words.
        (words,) = arrays.get("encoder_median_words", [12 if analyser.subwords else 160])
        tables = {name: arrays[f"encoder_{stored}"] for name, stored in _TABLES.items()}
        return cls(analyser, median_words=float(words), sentences=sentences, **tables)

    @property
    def language_count(self) -> int:
        return len(self.dense_rows)

    @property
    def known_features(self) -> int:
        return int(self.dense_rows.shape[1])

    @property
    def dimensions(self) -> int:
        """Of the dense channel."""
        return self.language_count * int(self.table.shape[1])

    def votes(self, vectors: Vectors) -> Ints:
        """For each row, the number of the language that it was encoded in."""
        return weighting.vote(Counts(vectors.offsets, vectors.features, np.zeros(0, np.float32)), self.affinity)

    @cached_property
    def surprises(self) -> tuple[float, float]:
        """In nats: that of a word in a text like the collection's own, and that of a word which it lacks."""
        rarity = self.analyser.rarity
        return float(np.exp(-rarity) @ rarity) + 0.3, float(rarity.max(initial=0)) + 1

    @cached_property
    def stop_terms(self) -> frozenset[int]:
        return frozenset(self.analyser.analyse([("", " ".join(words)) for words in STOP_WORDS.values()]).terms.tolist())

    def units(self, counts: Counts, languages: Ints) -> Floats:
        return weighting.weigh(counts, languages, self.idf, self.analyser.first_code, self.analyser.first_trigram)

    def embed(self, texts: Sequence[Text]) -> NDArray[np.int8]:
        """The pretrained channel of prepared texts; it has no columns without a pretrained model."""
        if self.sentences is None:
            return np.zeros((len(texts), 0), np.int8)
        return weighting.quantise(self.sentences(texts))

    def encode(self, counts: Counts, pretrained: NDArray[np.int8]) -> Vectors:
        return self.encode_with_strengths(counts, pretrained)[0]

    def encode_with_strengths(
        self, counts: Counts, pretrained: NDArray[np.int8], dense_share: float = 1
    ) -> tuple[Vectors, Floats]:
        """A text's strength is the length of its dense vector before that is scaled: near 1 if its words point to one
        of the collection's subjects, and near 0 if they are common to all subjects, or unknown.

        The dense channel keeps `dense_share` of its weight, and the lexical one takes the rest.
        """
        mix = self.mix if dense_share == 1 else self.mix * np.array([dense_share, 1, 1, 1], np.float32)
        tables = self.affinity, self.idf, self.dense_rows, self.table, mix
        kinds = self.analyser.first_code, self.analyser.first_trigram
        strengths, *fields = weighting.encode(tuple(counts), pretrained, tables, *kinds)
        return Vectors(*fields), strengths

    def without_stray_trigrams(self, query: Counts) -> Counts:
        """Any string of letters shares some trigram with a collection. A query with no known term keeps its
        trigrams only if nearly all are known, as those of run-together or badly misspelt words are."""
        if not self.analyser.subwords or not len(query.features) or query.features.min() < self.analyser.first_trigram:
            return query
        known = int((query.features < UNKNOWN).sum())
        terms = int((~self.analyser.is_trigram(query.features)).sum())
        if known >= 0.8 * (len(query.features) - terms):
            return query
        return Counts(np.array([0, terms]), query.features[:terms], query.values[:terms])
