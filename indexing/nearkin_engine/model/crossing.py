"""Scores a query against documents in other languages, by the pretrained encoder alone.

The other channels see nothing across languages, so the usual score of a translation is only the encoder's share of
it. A document in another language therefore gets its cross-language score instead, where that is higher.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.numeric.arrays import Array
from nearkin_engine.records import LANGUAGE_FIELD, Condition
from nearkin_engine.results import Hit, Reasons
from nearkin_engine.segments.languages import languages_of
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.segment import Conditions
from nearkin_engine.vectors.vectors import SCORE_UNIT, Vectors
from nearkin_engine.vectors.weighting import CHANNELS

_FULL_TRUST = 0.78
"""From this weight of the pretrained channel, a likeness is taken as it is. The lower the weight, the higher the
power that it is raised to, so that a translation still ranks first and a mere shared subject does not."""


@dataclass(frozen=True, slots=True)
class Crossing:
    """For one query, in `language`. `share` is the part of it that is words rather than codes."""

    language: str
    background: float
    power: float
    share: float

    @classmethod
    def of(cls, encoder: Encoder, vector: Vectors, language: str | None) -> Self | None:
        """None if the query has no language, or no pretrained channel."""
        if not (encoder.sentences and language and vector.scales[0, 1]):
            return None
        weight = float(encoder.mix[encoder.votes(vector)[0], CHANNELS.index("pretrained")])
        share = float(np.square(vector.pretrained * vector.scales[0, 1]).sum()) / weight
        return cls(language, encoder.sentences.background, max(1.0, _FULL_TRUST / weight), min(1.0, share))

    @property
    def conditions(self) -> Conditions:
        """Those that a document in another language meets."""
        return Condition(LANGUAGE_FIELD, any_value=True), Condition(LANGUAGE_FIELD, (self.language,), negated=True)

    def is_foreign(self, language: str | None) -> bool:
        return language not in (None, self.language)

    def scores(self, query: Vectors, rows: Rows) -> Array:
        """From 0 to 1, in whole millionths; 0 for a row that is not in another language."""
        languages = languages_of(rows.fields, np.arange(len(rows)))
        # Products of bytes are exact, so a score does not depend on the rows that it is computed with.
        own, theirs = query.pretrained[0].astype(float), rows.vectors.pretrained.astype(float)
        cosines = theirs @ own / np.sqrt(np.maximum(1, np.square(theirs).sum(axis=1) * (own @ own)))
        scores = self.share * likeness(cosines, self.background) ** self.power
        return np.asarray(np.rint(scores * SCORE_UNIT) / SCORE_UNIT * list(map(self.is_foreign, languages)))

    def raised(self, hits: list[Hit], query: Vectors, rows: Rows) -> list[Hit]:
        """Each of the hits, whose `rows` these are, with the higher of its two scores."""
        scores = self.scores(query, rows).tolist()
        return [replace(hit, score=max(hit.score, score)) for hit, score in zip(hits, scores, strict=True)]

    def explain(self, reasons: list[Reasons], query: Vectors, rows: Rows) -> None:
        """Credits the pretrained channel with what each row gained."""
        for each, score in zip(reasons, self.scores(query, rows).tolist(), strict=True):
            gain = max(0.0, score - sum(each.channels.values()))
            each.channels["pretrained"] = round(each.channels["pretrained"] + gain, 6)


def likeness(cosines: Array, background: float) -> Array:
    """0 at the cosine that the encoder gives unrelated texts, and 1 at 1."""
    return np.clip((cosines - background) / max(1 - background, 1e-3), 0, 1)


def pretrained_part(vectors: Vectors) -> Vectors:
    """The vectors with that channel alone, at length 1."""
    lengths = np.linalg.norm(vectors.pretrained.astype(np.float32), axis=1).clip(1)
    scales = np.column_stack([np.zeros_like(lengths), 1 / lengths])
    sparse = np.zeros(len(lengths) + 1, np.int64), vectors.features[:0], vectors.weights[:0]
    return Vectors(vectors.dense, vectors.pretrained, scales, *sparse)
