"""What a model knows of a collection's answers: which sentences are stock, and which questions share an answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.numeric.arrays import Array, Features, Hashes, Ints
from nearkin_engine.numeric.hashtable import look_up
from nearkin_engine.records import Record
from nearkin_engine.text import counting
from nearkin_engine.text.analyser import Analysis
from nearkin_engine.text.boilerplate import NO_BOILERPLATE, Boilerplate
from nearkin_engine.text.markup import without_markup
from nearkin_engine.text.preparation import main_text, normalized
from nearkin_engine.text.sentences import sentences_of
from nearkin_engine.text.stop_words import content_words
from nearkin_engine.vectors.answer_channel import with_answers
from nearkin_engine.vectors.vectors import Vectors

SUBSTANTIAL_WORDS = 4
"""With fewer content words, a text is a stock reply unless the questions that got it show otherwise."""
_LONGEST_ANSWER = 3000


@dataclass(frozen=True)
class Answers:
    """`table` maps the key of a shared answer to its pool: a sparse row of the features of the questions that got it.

    Two answers are the same if their longest sentences are, stock aside. So a greeting by name makes no difference.
    """

    in_use: bool = False
    stock: Boilerplate = NO_BOILERPLATE
    table: Hashes = field(default_factory=lambda: np.zeros((2, 2), np.uint64))
    offsets: Ints = field(default_factory=lambda: np.zeros(1, np.int64))
    features: Features = field(default_factory=lambda: np.zeros(0, np.uint32))
    weights: NDArray[np.int16] = field(default_factory=lambda: np.zeros(0, np.int16))

    def arrays(self) -> dict[str, Array]:
        arrays = {f"answer_{name}": getattr(self, name) for name in ("table", "offsets", "features", "weights")}
        return arrays | {"answer_stock": self.stock.table} if self.in_use else {}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        if "answer_stock" not in arrays:
            return cls()
        pools = (arrays[f"answer_{name}"] for name in ("table", "offsets", "features", "weights"))
        return cls(True, Boilerplate(arrays["answer_stock"]), *pools)

    def added(self, questions: Vectors, records: Sequence[Record], encoder: Encoder) -> tuple[Vectors, Analysis]:
        """The questions' vectors with the answer channel, and the analysis of the answers."""
        texts, keys = zip(*(self.read(sentences_in(record.answer)) for record in records), strict=True)
        pools = look_up(self.table, np.array(keys, np.uint64))
        # A few words must not outweigh a long question, just because they are few.
        weights = [
            min(1.0, sqrt(len(text) / (len(record.title) + len(record.text) + 1)))
            * (pool >= 0 or content_words(text[:300]) >= SUBSTANTIAL_WORDS - 1)
            for text, record, pool in zip(texts, records, pools.tolist(), strict=True)
        ]
        analysis = encoder.analyser.analyse([("", text * bool(w)) for text, w in zip(texts, weights, strict=True)])
        answers = encoder.encode(counting.count(encoder.analyser, analysis), np.zeros((len(texts), 0), np.int8))
        pooled = self.offsets, self.features, self.weights
        return with_answers(questions, answers, np.array(weights, np.float32), pooled, pools), analysis

    def read(self, sentences: dict[int, str]) -> tuple[str, int]:
        """An answer without its stock sentences, and its key; 0 if nothing is left."""
        if not sentences:
            return "", 0
        stock = look_up(self.stock.table, np.fromiter(sentences, np.uint64)).tolist()
        kept = {key: text for (key, text), found in zip(sentences.items(), stock, strict=True) if found < 0}
        return "\n".join(kept.values()), max(kept, key=lambda key: len(kept[key]), default=0)


def sentences_in(answer: str) -> dict[int, str]:
    """The sentences of an answer's main text, by their keys."""
    if not answer:
        return {}
    text = normalized(main_text(without_markup(answer[: 10 * _LONGEST_ANSWER]), NO_BOILERPLATE)[:_LONGEST_ANSWER])
    spans, keys = sentences_of(text)
    return {key: text[start:end] for key, (start, end) in zip(keys.tolist(), spans, strict=True)}
