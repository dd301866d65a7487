"""Adds to a query's hits the documents that match it in other languages."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from nearkin_engine.model.crossing import Crossing, pretrained_part
from nearkin_engine.results import Hit
from nearkin_engine.segments.languages import languages_of
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.segment import Conditions, best_hits
from nearkin_engine.vectors.vectors import SCORE_UNIT, Vectors

if TYPE_CHECKING:
    from nearkin_engine.search.snapshot import Snapshot

_SPARE_CANDIDATES = 20
"""The index ranks by the channel's product, which is the cosine times a factor that varies between documents."""


def with_foreign_hits(
    snapshot: Snapshot,
    crossing: Crossing,
    hits: list[Hit],
    query: Vectors,
    k: int,
    conditions: Conditions,
    excluded: Sequence[str],
) -> list[Hit]:
    """`hits` are the best `k` by the usual score. Any other document can only get in by its cross-language score."""
    searched, foreign = pretrained_part(query), (*conditions, *crossing.conditions)
    candidates = {
        hit.id: replace(hit, score=0.0)
        for segment in snapshot.segments
        for hit in segment.search(searched, 2 * k + _SPARE_CANDIDATES, foreign, excluded)
    }
    own = [hit for hit in hits if not crossing.is_foreign(hit.language)]
    known = {hit.id: hit for hit in hits if crossing.is_foreign(hit.language)}
    if not (candidates := candidates | known):
        return hits
    raised = crossing.raised(list(candidates.values()), query, snapshot.rows_of(list(candidates)))
    return best_hits([*own, *(hit for hit in raised if hit.score > 0 or hit.id in known)], k)


def with_exact_foreign_hits(
    blocks: Iterable[Rows], crossing: Crossing, hits: list[Hit], query: Vectors, k: int, excluded: Collection[str]
) -> list[Hit]:
    """The same, from the cross-language score of every allowed row."""
    best = {hit.id: hit for hit in hits}
    for block in blocks:
        scores = np.rint(crossing.scores(query, block) * SCORE_UNIT).astype(np.int64)
        floor = np.sort(scores)[-min(len(scores), k + len(excluded))]
        (rows,) = (scores >= max(1, floor)).nonzero()
        for hit in block.hits(rows, scores[rows]):
            if hit.id not in excluded and (hit.id not in best or hit.score > best[hit.id].score):
                best[hit.id] = hit
    return best_hits(best.values(), k)


def neighbours_of_each(snapshot: Snapshot, k: int, conditions: Conditions) -> Iterator[tuple[str, list[Hit]]]:
    """Each allowed document's id and its best hits among the others, in any language."""
    for block in snapshot.blocks(conditions):
        rows = np.arange(len(block))
        for row, (id, language) in enumerate(zip(block.ids.take(rows), languages_of(block.fields, rows), strict=True)):
            vector = block.vectors.row(row)
            crossing = Crossing.of(snapshot.model.encoder, vector, language)
            yield id, [] if vector.is_blank else snapshot.across(crossing).search(vector, k, conditions, [id])
