"""Search with a desk's decisions: rankings that use time, duplicate probabilities, and predicted fields."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from nearkin_engine.decisions.classifier import Classifier
from nearkin_engine.decisions.labels import having, keys_of
from nearkin_engine.decisions.learned import Learned
from nearkin_engine.decisions.ranking import TimedRanking
from nearkin_engine.decisions.scoring import Duplication, Recency
from nearkin_engine.decisions.vote import VOTERS, vote
from nearkin_engine.records import Value
from nearkin_engine.results import Hit, Query, Reasons
from nearkin_engine.search.searcher import Result, Searcher
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.segments.values import entries_of

LabelReader = Callable[[Sequence[Hit], str], list[list[Value]]]
"""Gives each hit's labels in a field. Rows hold only their hashes."""

_LEAST_PROBABILITY = 0.01
_MOST_VALUES, _MOST_LISTED = 5, 20
_FAMILIAR = 0.5
"""Below this confidence a text is unlike the collection, and its probabilities shrink steeply."""
_MINUTE = 60


class Decider:
    """Safe to share between threads, like the searcher that it wraps."""

    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher
        learned = Learned.load(searcher.build.folder) if searcher.build else Learned()
        self.duplication = learned.duplication or Duplication()
        self._classifiers = learned.classifiers
        self._known = {field: keys_of(each.settings.values) for field, each in learned.classifiers.items()}
        self._novel: dict[str, tuple[int, bool]] = {}

    def search(self, query: Query) -> Result:
        """`Searcher.search`, which also heeds the query's `mode`, `date` and `half_life`."""
        if not (ranking := self.ranking_for(query)):
            return self.searcher.search(query)
        result = self.searcher.search(query, ranking)
        for hit in result.hits:
            if query.mode == "duplicate" and hit.duplicate_probability is None:
                # The query is this document's id.
                hit.duplicate_probability = 1.0
            if hit.reasons:
                hit.reasons = _rescaled(
                    hit.reasons, hit.score, self.duplication.dense if query.mode == "duplicate" else 1
                )
        return result

    def ranking_for(self, query: Query) -> TimedRanking | None:
        """None where the query is ranked by dot products alone."""
        if query.mode == "related" and not query.half_life:
            return None
        # Whole minutes let a repeated request give the same scores.
        moment = time.time() // _MINUTE * _MINUTE if query.date is None else query.date
        if query.mode == "related" and query.half_life:
            return TimedRanking(Recency(query.half_life), moment)
        return TimedRanking(self.duplication.model_copy(update={"half_life": query.half_life}), moment)

    def predict(
        self, query: Query, result: Result, fields: Iterable[str], read: LabelReader
    ) -> list[dict[Value, float]]:
        """For each field, its likeliest values with their probabilities, the likeliest first.

        `result` is that of the query. Its filter does not bear on a prediction.
        """
        confidence = result.confidence
        if confidence < _FAMILIAR and query.conditions:
            confidence = self.searcher.search(Query(query.title, query.text, query.stored_id, 0)).confidence
        factor = min(1.0, confidence / _FAMILIAR) ** 3
        predictions = []
        for field in fields:
            chances = self._chances(query, result, field, read) if factor else {}
            ranked = sorted(chances.items(), key=lambda item: -item[1])[:_MOST_LISTED]
            # Only a list has more than a few values that are likelier than not.
            most = max(_MOST_VALUES, sum(chance >= 0.5 for _, chance in ranked))
            predictions.append({value: round(chance * factor, 4) for value, chance in ranked[:most]})
        return predictions

    def _chances(self, query: Query, result: Result, field: str, read: LabelReader) -> dict[Value, float]:
        snapshot, classifier = self.searcher.snapshot, self._classifiers.get(field)
        # A model has as good as memorised the documents that it learned from.
        if classifier is None or (query.stored_id is not None and classifier.has_learned_from(query.stored_id)):
            return _votes(snapshot, query, result, field, read)
        folding = snapshot.model.analyser.folding
        chances = classifier.likeliest(result.analysis, result.vector, folding, _LEAST_PROBABILITY)
        if not self._has_novel_values(snapshot, field, classifier):
            return chances
        votes = _votes(snapshot, query, result, field, read)
        novel = {value: votes[value] for value in votes if value not in classifier.known}
        rest = 1.0 if classifier.settings.multiple else max(0.0, 1 - sum(novel.values()))
        return {value: chance * rest for value, chance in chances.items()} | novel

    def _has_novel_values(self, snapshot: Snapshot, field: str, classifier: Classifier) -> bool:
        """Whether some document has a value that the classifier lacks. Only new changes are looked through."""
        checked, found = self._novel.get(field, (0, classifier.settings.partial))
        if not found and checked < snapshot.change:
            for segment in snapshot.fresh:
                if segment.rows.changes.max() > checked:
                    found = found or not np.isin(entries_of(segment.rows.fields, field)[1], self._known[field]).all()
            self._novel[field] = snapshot.change, found
        return found


def _votes(snapshot: Snapshot, query: Query, result: Result, field: str, read: LabelReader) -> dict[Value, float]:
    if result.vector.is_blank:
        return {}
    hits = snapshot.across(result.crossing).search(result.vector, VOTERS, (having(field),), query.excluded)
    return vote([hit.score for hit in hits], read(hits, field))


def _rescaled(reasons: Reasons, score: float, dense: float) -> Reasons:
    """The parts of a dot product, as parts of the score that was made from it."""
    channels = {name: part * (dense if name == "dense" else 1) for name, part in reasons.channels.items()}
    factor = score / (sum(channels.values()) or 1)
    channels, words = (
        {name: round(part * factor, 6) for name, part in parts.items()} for parts in (channels, reasons.words)
    )
    return replace(reasons, channels=channels, words=words)
