"""A search task: documents to train on and search, queries, and which answers are right."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nearkin_engine.evaluation.dataset import NO_LABEL, Dataset, TooLittleDataError
from nearkin_engine.evaluation.metrics import ranking_scores
from nearkin_engine.evaluation.representation import Representation
from nearkin_engine.numeric.arrays import Array, Ints
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.text.preparation import prepare

_FEWEST_WORDS = 4


@dataclass(frozen=True)
class Task:
    """A document answers a query if their keys are equal. One with NO_LABEL is only trained on.

    `rows` gives the dataset's row of each document, and `query_rows` that of each query.
    """

    documents: list[Record]
    keys: Ints
    rows: Ints
    queries: list[Record]
    query_keys: Ints
    query_rows: Ints

    @classmethod
    def of(cls, dataset: Dataset, training: Ints, held: Ints, options: BuildOptions) -> Self:
        """With no labels, a held-out document is cut in two, and one part must find the other."""
        documents = dataset.take(training)
        if dataset.label_field:
            return cls(documents, dataset.labels[training], training, dataset.take(held), dataset.labels[held], held)
        pairs = {row: pair for row in held.tolist() if (pair := _cut(dataset.records[row], options))}
        if len(pairs) < 2:
            raise TooLittleDataError(
                "The documents are too short to be cut into queries and answers. Name a label with --label-field."
            )
        asked = np.array(list(pairs))
        rows = np.concatenate([training, asked])
        queries = [query for query, _ in pairs.values()]
        return cls([*documents, *(rest for _, rest in pairs.values())], rows, rows, queries, asked, asked)

    def scores(self, trained: Representation, k: int) -> dict[str, Array]:
        """Each query's `ranking_scores`, by a representation that was trained on `documents`."""
        found = trained.rank(self.queries, self.keys != NO_LABEL, k)
        relevant = (found >= 0) & (self.keys[found] == self.query_keys[:, None])
        return ranking_scores(relevant, np.bincount(self.keys[self.keys != NO_LABEL])[self.query_keys])

    def basis(self, dataset: Dataset, k: int) -> dict[str, Any]:
        """The fields of a `Basis`."""
        return {
            "relevance": "labels" if dataset.label_field else "pairs",
            "label_field": dataset.label_field,
            "collection_documents": dataset.collection_documents,
            "documents": len(dataset.records),
            "labelled": int((dataset.labels != NO_LABEL).sum()),
            "queries": len(self.queries),
            "k": k,
            "seed": dataset.seed,
        }


def _cut(record: Record, options: BuildOptions) -> tuple[Record, Record] | None:
    """The title and the text, or else two halves. Each part is a version of its own, with its own change number."""
    first, second = prepare((record.title, record.text), options)
    if not (first.strip() and second.strip()):
        words = f"{first} {second}".split()
        if len(words) < _FEWEST_WORDS:
            return None
        first, second = " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])
    query = replace(record, change=-2 * record.change, title="", text=first)
    return query, replace(query, change=query.change - 1, text=second)
