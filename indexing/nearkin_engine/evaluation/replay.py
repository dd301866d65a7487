"""Goes through a collection's history in order of date, as if it were arriving at a live service."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from nearkin_engine.building import builder
from nearkin_engine.builds.build import Build
from nearkin_engine.corpus.memory import MemoryCorpus
from nearkin_engine.corpus.reading import SHORTEST_CUT, TRAINING_WORDS, batches
from nearkin_engine.decisions.decider import Decider
from nearkin_engine.decisions.labels import having, labels_of
from nearkin_engine.decisions.links import LINK_FIELD, families_of
from nearkin_engine.decisions.times import seconds_of
from nearkin_engine.evaluation.dataset import TooLittleDataError
from nearkin_engine.numeric.arrays import Array
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import ANSWER_FIELD, DATE_FIELD, METADATA_PREFIX, Corpus, Record, Value
from nearkin_engine.results import Hit, Query
from nearkin_engine.search.searcher import Searcher

SHOWN = 3
"""The hits that an agent is taken to read."""
_BUILDS_AT = (0.3, 0.5, 0.75)
_MOST_JUDGED = 2000
_FEWEST_DOCUMENTS = 20


@dataclass(frozen=True)
class History:
    """Dated documents from the earliest, whose change numbers count from 1, and their `moments` in epoch seconds."""

    records: list[Record]
    moments: Array
    undated: int
    collection_documents: int

    @classmethod
    def read(cls, corpus: Corpus, most: int, fallback_field: str) -> History:
        """The latest `most` documents, or fewer long ones. `fallback_field` may give the time of one with no date."""
        numbers = corpus.numbers()
        keys = {
            record.change: own[0]
            for batch in batches(corpus, numbers)
            for record in batch
            if (own := record.fields.get(DATE_FIELD) or record.fields.get(fallback_field))
        }
        moments = dict(zip(keys, seconds_of(np.array(list(keys.values()), float)).tolist(), strict=True))
        latest = sorted(moments, key=lambda change: (moments[change], change), reverse=True)[:most]
        records, words = [], 0
        for batch in batches(corpus, np.array(latest, np.int64)):
            records += [replace(record, text=record.text[:SHORTEST_CUT]) for record in batch]
            if (words := words + sum(record.text.count(" ") for record in records[-len(batch) :])) > TRAINING_WORDS:
                break
        records.sort(key=lambda record: (moments[record.change], record.change))
        if len(records) < _FEWEST_DOCUMENTS or moments[records[0].change] == moments[records[-1].change]:
            raise TooLittleDataError(
                f"A replay needs at least {_FEWEST_DOCUMENTS} documents with dates that differ, and {len(moments):,} "
                f"of {len(numbers):,} have a date. Import them with one: see --date-field."
            )
        numbered = [replace(record, change=change) for change, record in enumerate(records, 1)]
        own_moments = np.array([moments[record.change] for record in records])
        return cls(numbered, own_moments, len(numbers) - len(moments), len(numbers))

    def before(self, place: int) -> int:
        """How many documents are strictly earlier than the one at a place."""
        return int(self.moments.searchsorted(self.moments[place]))


@dataclass(frozen=True, slots=True)
class Outcome:
    """One decision on one document.

    `certainty` is the confidence or the probability that came with it. `possible` says whether an earlier document
    held the right answer, `first` whether the first suggestion was right, and `shown` whether any shown was.
    """

    certainty: float
    possible: bool
    first: bool
    shown: bool


@dataclass(frozen=True)
class Outcomes:
    """`suggestions` and `predictions` are by field. `first_judged` is the place of the first document judged."""

    suggestions: dict[str, list[Outcome]]
    predictions: dict[str, list[Outcome]]
    duplicates: list[Outcome]
    first_judged: int
    builds: int


def replay(
    history: History, options: BuildOptions, fields: Sequence[str], scratch: Path, progress: Callable[[float], None]
) -> Outcomes:
    """Hits are judged by whether they share a document's value in each of `fields`, and predictions are judged for
    the keys in `options.predict`. The earliest documents are only learned from.
    """
    count = len(history.records)
    second_date = int(history.moments.searchsorted(history.moments[0], "right"))
    cuts = sorted({max(second_date, history.before(int(share * count))) for share in _BUILDS_AT})
    judged = np.unique(np.linspace(cuts[0], count - 1, _MOST_JUDGED).round().astype(int)).tolist()
    judge = _Judge(history, fields, [METADATA_PREFIX + key for key in options.predict], cuts[0], len(cuts))
    for (start, end), build in zip(pairwise([*cuts, count]), _builds(history, cuts, options, scratch), strict=True):
        decider = Decider(Searcher(build))
        for place in (place for place in judged if start <= place < end):
            progress(place / count)
            decider.searcher.apply(history.records[decider.searcher.change : history.before(place)])
            judge(decider, place)
    return judge.outcomes


def _builds(history: History, cuts: list[int], options: BuildOptions, scratch: Path) -> Iterator[Build]:
    """A new model of the documents before each cut. The build before it only lends its pretrained vectors."""
    options, previous = options.model_copy(update={"ann": "auto"}), None
    for cut in cuts:
        corpus, folder = MemoryCorpus(history.records[:cut]), scratch / str(cut)
        builder.build(corpus, folder, options, previous=previous, retrain=True, accept_worse=True)
        if previous:
            shutil.rmtree(previous.folder)
        yield (previous := Build.open(folder))


class _Judge:
    def __init__(self, history: History, fields: Sequence[str], predicted: list[str], first: int, builds: int) -> None:
        self._history, self._families = history, families_of(history.records)
        self.outcomes = Outcomes({field: [] for field in fields}, {field: [] for field in predicted}, [], first, builds)
        self._first_places: dict[tuple[str, Value], int] = {}
        for place, record in enumerate(history.records):
            for field in {*fields, *predicted, LINK_FIELD}:
                for label in self._labels(record, field):
                    self._first_places.setdefault((field, label), place)

    def __call__(self, decider: Decider, place: int) -> None:
        record, outcomes = self._history.records[place], self.outcomes
        query = Query(record.title, record.text, k=SHOWN, date=float(self._history.moments[place]))
        outcome = partial(self._outcome, place)
        for field, found in outcomes.suggestions.items():
            if field in record.fields:
                result = decider.search(
                    replace(query, conditions=(having(field),), collapse="answer" if field == ANSWER_FIELD else False)
                )
                found.append(outcome(field, result.confidence, self._read(result.hits, field)))
        result = decider.search(replace(query, mode="duplicate"))
        probability = (result.hits[0].duplicate_probability or 0.0) if result.hits else 0.0
        outcomes.duplicates.append(outcome(LINK_FIELD, probability, self._read(result.hits, LINK_FIELD)))
        fields = [field for field in outcomes.predictions if field in record.fields]
        for field, chances in zip(fields, decider.predict(query, result, fields, self._read), strict=True):
            outcomes.predictions[field].append(outcome(field, max(chances.values(), default=0), [[v] for v in chances]))

    def _outcome(self, place: int, field: str, certainty: float, offered: list[list[Value]]) -> Outcome:
        truth = set(self._labels(self._history.records[place], field))
        right = [not truth.isdisjoint(labels) for labels in offered[:SHOWN]]
        possible = any(self._first_places[field, label] < self._history.before(place) for label in truth)
        return Outcome(certainty, possible, any(right[:1]), any(right))

    def _read(self, hits: Sequence[Hit], field: str) -> list[list[Value]]:
        return [self._labels(self._history.records[hit.change - 1], field) for hit in hits]

    def _labels(self, record: Record, field: str) -> list[Value]:
        """In the field of links, a document's label is its family."""
        if field == LINK_FIELD:
            return [float(self._families[record.id])] if record.id in self._families else []
        return labels_of(record.fields.get(field, ()))
