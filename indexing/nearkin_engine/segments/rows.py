"""Encoded documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Self

import numpy as np

from nearkin_engine.numeric.arrays import Ints, Strings
from nearkin_engine.numeric.ragged import join_runs, take_runs
from nearkin_engine.records import LANGUAGE_FIELD, Record
from nearkin_engine.results import Hit
from nearkin_engine.segments.fields import Fields
from nearkin_engine.segments.languages import languages_of
from nearkin_engine.vectors.vectors import SCORE_UNIT, Vectors

NO_CLUSTER = -1


@dataclass(frozen=True, slots=True)
class Rows:
    """All that a segment keeps of its documents, which includes none of their text."""

    ids: Strings
    changes: Ints
    clusters: Ints
    vectors: Vectors
    fields: Fields

    @classmethod
    def of(
        cls, records: Sequence[Record], vectors: Vectors, clusters: Ints, languages: Sequence[str | None] = ()
    ) -> Self:
        changes = np.array([record.change for record in records], np.int64)
        named = zip_longest([record.fields for record in records], languages)
        documents = ({**fields, LANGUAGE_FIELD: [language]} if language else fields for fields, language in named)
        fields = Fields.of(documents, clusters.tolist())
        return cls(Strings.of(record.id for record in records), changes, clusters, vectors, fields)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        offsets, utf8 = join_runs([(part.ids.offsets, part.ids.utf8) for part in parts])
        return cls(
            Strings(utf8, offsets),
            np.concatenate([part.changes for part in parts]),
            np.concatenate([part.clusters for part in parts]),
            Vectors.join([part.vectors for part in parts]),
            Fields(*join_runs([part.fields for part in parts])),
        )

    def __len__(self) -> int:
        return len(self.changes)

    def take(self, rows: Ints) -> Self:
        offsets, utf8 = take_runs(rows, self.ids.offsets, self.ids.utf8)
        fields = Fields(*take_runs(rows, *self.fields))
        return type(self)(
            Strings(utf8, offsets), self.changes[rows], self.clusters[rows], self.vectors.take(rows), fields
        )

    def hits(self, rows: Ints, scores: Ints) -> list[Hit]:
        """`scores` are in SCORE_UNITs."""
        columns = self.ids.take(rows), self.changes[rows].tolist(), scores.tolist(), self.clusters[rows].tolist()
        return [
            Hit(id, change, score / SCORE_UNIT, None if cluster == NO_CLUSTER else cluster, language)
            for id, change, score, cluster, language in zip(*columns, languages_of(self.fields, rows), strict=True)
        ]
