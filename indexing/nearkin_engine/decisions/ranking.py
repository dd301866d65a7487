"""Ranks by a scoring that depends on time, with an index that knows only dot products."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nearkin_engine.decisions.detail import adequacy, detail_of
from nearkin_engine.decisions.scoring import BACKGROUND_RANK, Duplication, Scoring
from nearkin_engine.decisions.times import DAY, seconds_of, within
from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.numeric.arrays import Array
from nearkin_engine.records import DATE_FIELD, Condition
from nearkin_engine.results import Hit, Query
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.segment import Conditions, best_hits
from nearkin_engine.segments.values import single_keys
from nearkin_engine.vectors.vectors import SCORE_UNIT, Vectors

_CANDIDATES, _GROWTH, _ROUNDS = 3, 2, 6
_DISTANCES = np.array([0, *np.geomspace(0.1, 40_000, 60)])
_DATED = (Condition(DATE_FIELD, any_value=True),)


@dataclass(frozen=True)
class TimedRanking:
    """A `search.searcher.Ranking`. `moment` is the query's date in epoch seconds."""

    scoring: Scoring
    moment: float

    def __call__(self, snapshot: Snapshot, vector: Vectors, query: Query, k: int) -> list[Hit]:
        if vector.is_blank:
            return []
        wanted = max(k, BACKGROUND_RANK)
        if query.exact:
            moments, excluded = np.array([self.moment]), [frozenset(query.excluded)]
            (hits,) = exact_ranking(snapshot, self.scoring, vector, moments, wanted, excluded, query.conditions)
        else:
            hits = self._indexed(snapshot, vector, query, wanted)
        if hits and isinstance(self.scoring, Duplication):
            (probabilities,) = self.scoring.probabilities(np.array([[hit.score for hit in hits]]))
            for hit, probability in zip(hits, probabilities.round(4).tolist(), strict=True):
                hit.duplicate_probability = probability
        return hits[:k]

    def _indexed(self, snapshot: Snapshot, vector: Vectors, query: Query, k: int) -> list[Hit]:
        """A document that a search did not reach has a lower product than its last hit. It can only make up for
        that by being near in time, so each further search is of the narrower period in which it could.
        """
        searched, conditions = self.scoring.searched(vector), query.conditions
        wanted, radius = _CANDIDATES * k, np.inf
        seen: set[str] = set()
        best: list[Hit] = []
        for _ in range(_ROUNDS):
            hits = snapshot.search(searched, wanted, conditions, query.excluded)
            if new := [hit for hit in hits if hit.id not in seen]:
                seen.update(hit.id for hit in new)
                rows = snapshot.rows_of([hit.id for hit in new])
                around = circumstances(rows, vector, np.array([self.moment]), snapshot.model.encoder)
                (scores,) = self.scoring.scores(np.array([[hit.score for hit in new]]), vector, *around).round(6)
                rescored = [replace(hit, score=score) for hit, score in zip(new, scores.tolist(), strict=True)]
                best = best_hits(best + rescored, k)
            if len(hits) < wanted:
                break
            distances = _DISTANCES if snapshot.count(_DATED) else np.array([np.nan])
            (bounds,) = self.scoring.scores(np.array([[hits[-1].score]]), vector, distances[None], np.ones((1, 1)))
            (hopeless,) = (bounds.round(6) <= best[-1].score).nonzero()
            if len(hopeless) and hopeless[0] == 0:
                break
            if len(hopeless) and distances[hopeless[0]] < radius / 2:
                radius = float(distances[hopeless[0]])
                conditions = (*query.conditions, within(self.moment, radius))
            else:
                wanted *= _GROWTH
        return best


def exact_ranking(
    snapshot: Snapshot,
    scoring: Scoring,
    queries: Vectors,
    moments: Array,
    k: int,
    excluded: Sequence[Collection[str]],
    conditions: Conditions = (),
) -> list[list[Hit]]:
    """For each query, the best `k` of all rows, less its `excluded` ids. It uses neither an index nor the kernels."""
    searched = scoring.searched(queries)
    best: list[list[Hit]] = [[] for _ in excluded]
    for block in snapshot.blocks(conditions):
        dense, sparse = (part.T for part in block.vectors.products(searched))
        products = np.minimum(1, (dense + sparse).round(6))
        if snapshot.crossing:
            products = np.maximum(products, snapshot.crossing.scores(queries, block))
        around = circumstances(block, queries, moments, snapshot.model.encoder)
        scores = np.rint(scoring.scores(products, queries, *around) * SCORE_UNIT).astype(np.int64)
        for query, (own, passed_over) in enumerate(zip(scores, excluded, strict=True)):
            (rows,) = ((products[query] > 0) | (sparse[query] > 0)).nonzero()
            if len(rows) > (wanted := k + len(passed_over)):
                rows = rows[own[rows] >= np.partition(own[rows], -wanted)[-wanted]]
            found = (hit for hit in block.hits(rows, own[rows]) if hit.id not in passed_over)
            best[query] = best_hits([*best[query], *found], k)
    return best


def circumstances(rows: Rows, queries: Vectors, moments: Array, encoder: Encoder) -> tuple[Array, Array]:
    """The `days` and `adequacies` of a `Scoring`, for queries with these dates in epoch seconds."""
    days = np.abs(seconds_of(single_keys(rows.fields, DATE_FIELD)) - moments[:, None]) / DAY
    return days, adequacy(detail_of(queries, encoder), detail_of(rows.vectors, encoder))
