"""Recall: the share of the exact ranking's hits that a search finds."""

from collections.abc import Sequence

from nearkin_engine.results import Hit
from nearkin_engine.vectors.vectors import SCORE_UNIT

_TIE = 1.5 / SCORE_UNIT
"""Two ways of computing one score may round it one unit apart."""


def missed(served: Sequence[Hit], exact: Sequence[Hit]) -> int:
    """How many of the exact hits were not served. A served hit that ties with the last of them stands in for one."""
    if not exact:
        return 0
    ids = {hit.id for hit in exact}
    return max(0, len(exact) - sum(hit.id in ids or abs(hit.score - exact[-1].score) < _TIE for hit in served))


def recall(served: Sequence[Sequence[Hit]], exact: Sequence[Sequence[Hit]]) -> float:
    """Over all the queries' hits together; 1 if there is nothing to find."""
    return 1 - sum(map(missed, served, exact, strict=True)) / max(1, sum(map(len, exact)))
