"""The answer channel: the words of a document's answer, and of the other questions that got the same answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.model.answer_rows import answer_rows
from nearkin_engine.numeric.arrays import Array, Features, Hashes, Ints
from nearkin_engine.numeric.hashtable import look_up
from nearkin_engine.records import Record
from nearkin_engine.text import counting
from nearkin_engine.text.analyser import Analysis, Text
from nearkin_engine.text.boilerplate import NO_BOILERPLATE, Boilerplate
from nearkin_engine.text.markup import without_markup
from nearkin_engine.text.preparation import main_text, normalized
from nearkin_engine.text.sentences import sentences_of
from nearkin_engine.text.stop_words import content_words
from nearkin_engine.vectors.added import SparseRows
from nearkin_engine.vectors.vectors import SPARSE_UNIT, Vectors

_FEWEST_WORDS = 3
"""An answer with fewer content words is taken for a stock reply, unless like questions share it."""
_LONGEST_ANSWER = 3000
_QUERY_GAIN = 2
"""A query bears most of the channel's weight."""


@dataclass(frozen=True)
class Answers:
    """`table` maps the key of a shared answer to its pool: a sparse row of the features of the questions that got it.

    Two answers are the same if their longest sentences are, stock aside. So a greeting by name makes no difference.
    """

    name: ClassVar[str] = "answer"

    in_use: bool = False
    stock: Boilerplate = NO_BOILERPLATE
    table: Hashes = field(default_factory=lambda: np.zeros((2, 2), np.uint64))
    offsets: Ints = field(default_factory=lambda: np.zeros(1, np.int64))
    features: Features = field(default_factory=lambda: np.zeros(0, np.uint32))
    weights: NDArray[np.int16] = field(default_factory=lambda: np.zeros(0, np.int16))

    @classmethod
    def learn(cls, records: Sequence[Record], texts: Sequence[Text], vectors: Vectors, encoder: Encoder) -> Self:
        if not (encoder.analyser.options.match_answers and any(record.answer for record in records)):
            return cls()
        from nearkin_engine.model.answer_training import pools_of, stock_sentences

        parsed = {answer: sentences_in(answer) for answer in {record.answer for record in records}}
        answers = cls(True, stock_sentences([parsed[record.answer] for record in records], texts))
        keys = {answer: answers.read(sentences)[1] for answer, sentences in parsed.items()}
        table, rows = pools_of([keys[record.answer] for record in records], vectors, encoder.analyser)
        return cls(True, answers.stock, table, *rows)

    def arrays(self) -> dict[str, Array]:
        arrays = {f"answer_{name}": getattr(self, name) for name in ("table", "offsets", "features", "weights")}
        return arrays | {"answer_stock": self.stock.table} if self.in_use else {}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        if "answer_stock" not in arrays:
            return cls()
        pools = (arrays[f"answer_{name}"] for name in ("table", "offsets", "features", "weights"))
        return cls(True, Boilerplate(arrays["answer_stock"]), *pools)

    def of_query(self, analysis: Analysis, vector: Vectors) -> SparseRows:
        weights = np.minimum(vector.weights, SPARSE_UNIT // _QUERY_GAIN) * np.int16(_QUERY_GAIN)
        return vector.offsets, vector.features, weights

    def of_documents(self, records: Sequence[Record], vectors: Vectors, encoder: Encoder) -> SparseRows | None:
        if not (encoder.analyser.options.match_answers and any(record.answer for record in records)):
            return None
        texts, keys = zip(*(self.read(sentences_in(record.answer)) for record in records), strict=True)
        pools = look_up(self.table, np.array(keys, np.uint64))
        texts = tuple(
            text if pool >= 0 or content_words(text[:300]) >= _FEWEST_WORDS else ""
            for text, pool in zip(texts, pools.tolist(), strict=True)
        )
        analysis = encoder.analyser.analyse([("", text) for text in texts])
        answers = encoder.encode(counting.count(encoder.analyser, analysis), np.zeros((len(texts), 0), np.int8))
        # A few words must not outweigh a long question, just because they are few.
        weights = np.sqrt(np.minimum(1, np.diff(answers.offsets) / np.diff(vectors.offsets).clip(1)), dtype=np.float32)
        pooled = self.offsets, self.features, self.weights
        return answer_rows(vectors.sparse_arrays, answers.sparse_arrays, weights, pooled, pools)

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
