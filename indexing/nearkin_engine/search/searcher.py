"""Search over a build and the changes since it."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from nearkin_engine.builds.build import Build
from nearkin_engine.model.crossing import Crossing
from nearkin_engine.model.model import Model
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Deletion, Record, in_cluster
from nearkin_engine.results import Cluster, Hit, Passage, Query
from nearkin_engine.search.across_languages import with_exact_foreign_hits
from nearkin_engine.search.collapse import collapsed_hits
from nearkin_engine.search.exact_matches import confidence_of, named_hit
from nearkin_engine.search.explanation import corrections_of, reasons_for
from nearkin_engine.search.labels import ClusterLabels
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.segments.rows import NO_CLUSTER
from nearkin_engine.text.analyser import Analysis
from nearkin_engine.text.features import FIRST_ANSWER, UNKNOWN
from nearkin_engine.text.passages import best_passages
from nearkin_engine.vectors.vectors import Vectors

_MOST_UNKNOWN_WORDS = 100

Ranking = Callable[[Snapshot, Vectors, Query, int], list[Hit]]
"""Gives a query's best so many hits, in place of those with the highest dot product."""


@dataclass(slots=True)
class Result:
    """`vector` is the one row that was searched with.

    The last three fields are filled only for `explain`: the words that the collection lacks, their corrections, and
    `matched`, the parts of the query's `text` that were searched for, as ascending (start, end) code point offsets.
    """

    hits: list[Hit]
    cluster: int | None
    confidence: float
    _model: Model
    analysis: Analysis
    vector: Vectors
    _marked: bool
    crossing: Crossing | None = None
    unknown_words: list[str] = field(default_factory=list)
    corrections: dict[str, str] = field(default_factory=dict)
    matched: list[tuple[int, int]] = field(default_factory=list)

    def passages(self, texts: Sequence[str | bytes]) -> list[Passage]:
        """The part of each text that best matches the query; with `explain`, the matching words are marked."""
        vector, utf8 = self.vector, [text.encode() if isinstance(text, str) else text for text in texts]
        own = np.count_nonzero(vector.features < FIRST_ANSWER)
        readers = self._model.analyser, self._model.boilerplate
        return best_passages(utf8, *readers, self.analysis, vector.features[:own], vector.weights[:own], self._marked)


class Searcher:
    """Safe to share between threads. With no build it matches by words alone."""

    def __init__(self, build: Build | None, options: BuildOptions | None = None) -> None:
        self.build = build
        if build:
            self.snapshot = Snapshot(build.model, build.segment, build.manifest.change)
        else:
            self.snapshot = Snapshot(Model.blank(options or BuildOptions()), None, 0)
        self._labels = ClusterLabels(self.snapshot)
        self._applying = threading.Lock()

    @property
    def change(self) -> int:
        """The last change applied."""
        return self.snapshot.change

    @property
    def stale(self) -> bool:
        """Whether some additions wait for the next build."""
        return self.snapshot.stale

    def apply(self, changes: Sequence[Record | Deletion]) -> None:
        """Takes changes in ascending order, and passes over those that it already has."""
        with self._applying:
            if changes := [change for change in changes if change.change > self.change]:
                snapshot = self.snapshot.after(changes)
                self._labels.advance(snapshot, (change.id for change in changes))
                self.snapshot = snapshot

    def clusters(self) -> list[Cluster]:
        """Largest first."""
        return [Cluster(each.id, *self._labels[each.id], each.size) for each in self.snapshot.clusters]

    def cluster(self, id: int) -> tuple[str, tuple[str, ...]]:
        """A cluster's label and keywords."""
        return self._labels[id]

    def typical(self, id: int) -> tuple[str, ...]:
        """The ids of a cluster's most typical documents."""
        clusters = self.snapshot.model.clusters
        centre = clusters.centres[clusters.ids.tolist().index(id)]
        return self.snapshot.typical(centre, (in_cluster(id),))

    def search(self, query: Query, ranking: Ranking | None = None) -> Result:
        """The confidence does not depend on the `ranking`."""
        snapshot = self.snapshot
        model = snapshot.model
        pretrained = snapshot.pretrained_of(query.stored_id) if query.stored_id else None
        is_new = snapshot.holds_fresh if snapshot.fresh else None
        encoded = model.read_query(
            (query.title, query.text), snapshot.holds, is_new, pretrained, snapshot.has_fresh_channels
        )
        analysis, vector = encoded.analysis, encoded.vector
        snapshot = snapshot.across(encoded.crossing)
        retrieve = partial(ranking or _hits, snapshot, vector, query)
        hits = collapsed_hits(snapshot, query, retrieve) if query.collapse else retrieve(query.k)
        nearest = _hits(snapshot, vector, query, 1) if ranking or query.collapse else hits
        confidence = confidence_of(snapshot, encoded, nearest[0]) if nearest else 0.0
        if named := named_hit(snapshot, query):
            hits, confidence = [named, *(hit for hit in hits if hit.id != named.id)], 1.0
        cluster: int | None = int(model.clusters.assign(vector)[0])
        if encoded.is_narrowed and query.stored_id and (stored := snapshot.row_of(query.stored_id)):
            cluster = int(stored.clusters[0])
        if cluster == NO_CLUSTER or not (hits or query.stored_id or vector.scales.any()):
            cluster = None
        hits = hits[: query.k if confidence >= (query.min_confidence or 0) else 0]
        if query.min_score is not None:
            hits = [hit for hit in hits if hit.score >= query.min_score]
        result = Result(hits, cluster, confidence, model, analysis, vector, query.explain, encoded.crossing)
        if query.explain:
            _explain(result, snapshot, analysis, vector)
            result.matched = encoded.message.matched(query.text)
        return result


def _hits(snapshot: Snapshot, vector: Vectors, query: Query, k: int) -> list[Hit]:
    """At least the best hit, since the confidence rests on it."""
    excluded = query.excluded
    if vector.is_blank:
        return []
    if query.exact:
        from nearkin_engine.retrieval.exact import exact_hits

        (hits,) = exact_hits(snapshot.blocks(query.conditions), vector, max(1, k), [frozenset(excluded)])
        if snapshot.crossing:
            blocks = snapshot.blocks(query.conditions)
            hits = with_exact_foreign_hits(blocks, snapshot.crossing, hits, vector, max(1, k), frozenset(excluded))
        return hits
    return snapshot.search(vector, max(1, k), query.conditions, excluded)


def _explain(result: Result, snapshot: Snapshot, analysis: Analysis, vector: Vectors) -> None:
    analyser, spelling = snapshot.model.analyser, analysis.tokens.spelling
    unknown = analysis.out_of_vocabulary[analysis.terms[analysis.out_of_vocabulary] >= UNKNOWN][
        :_MOST_UNKNOWN_WORDS
    ].tolist()
    unknown = [token for token in unknown if not snapshot.holds(analysis.terms[token])]
    result.unknown_words = list(dict.fromkeys(spelling(token).lower() for token in unknown))
    result.corrections = {spelling(token).lower(): word for token, word in corrections_of(analysis, analyser).items()}
    result.corrections |= analysis.retyped
    if result.hits:
        rows = snapshot.rows_of([hit.id for hit in result.hits])
        explanations = reasons_for(vector, analysis, analyser, rows.vectors)
        if snapshot.crossing:
            snapshot.crossing.explain(explanations, vector, rows)
        for hit, reasons in zip(result.hits, explanations, strict=True):
            hit.reasons = hit.reasons or reasons
