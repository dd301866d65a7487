"""What a replay found, and the thresholds that it suggests. This is the JSON of `nearkin evaluate --replay`."""

from datetime import UTC, datetime, timedelta

import numpy as np
from pydantic import BaseModel

from nearkin_engine.decisions.calibration import PRECISION, threshold_for
from nearkin_engine.evaluation.replay import History, Outcome, Outcomes
from nearkin_engine.records import METADATA_PREFIX

DUPLICATE_PRECISION = 0.8
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Cut(BaseModel):
    """From this `threshold`, `taken` decisions would have been acted on, and `right` of them rightly."""

    threshold: float
    taken: int
    right: int


class Scores(BaseModel):
    """Of `documents` judged, `possible` had their right answer among earlier documents. It came `first` for so many,
    and was among the first three for `top_three`. `suggested` is null if no threshold is good enough.
    """

    documents: int
    possible: int
    first: int
    top_three: int
    suggested: Cut | None


class Replay(BaseModel):
    """`documents` were replayed, from `first` to `last`. The earliest `learned_only` were not judged.

    `suggestions` are by what a right hit shares with the document: `answer`, or a label. `flagged` is for a duplicate
    probability of 0.8.
    """

    collection_documents: int
    undated: int
    documents: int
    learned_only: int
    first: datetime
    last: datetime
    builds: int
    suggestions: dict[str, Scores]
    predictions: dict[str, Scores]
    duplicates: Scores
    flagged: Cut


def scores_of(history: History, outcomes: Outcomes) -> Replay:
    return Replay(
        collection_documents=history.collection_documents,
        undated=history.undated,
        documents=len(history.records),
        learned_only=outcomes.first_judged,
        first=_EPOCH + timedelta(seconds=history.moments[0]),
        last=_EPOCH + timedelta(seconds=history.moments[-1]),
        builds=outcomes.builds,
        suggestions={_name(field): _scores(own, _best_to_show(own)) for field, own in outcomes.suggestions.items()},
        predictions={
            _name(field): _scores(own, _precise(own, PRECISION)) for field, own in outcomes.predictions.items()
        },
        duplicates=_scores(outcomes.duplicates, _precise(outcomes.duplicates, DUPLICATE_PRECISION)),
        flagged=_cut(outcomes.duplicates, DUPLICATE_PRECISION),
    )


def _name(field: str) -> str:
    return field.removeprefix(METADATA_PREFIX)


def _scores(outcomes: list[Outcome], suggested: Cut | None) -> Scores:
    return Scores(
        documents=len(outcomes),
        possible=sum(each.possible for each in outcomes),
        first=sum(each.first for each in outcomes),
        top_three=sum(each.shown for each in outcomes),
        suggested=suggested,
    )


def _cut(outcomes: list[Outcome], threshold: float, *, any_shown: bool = False) -> Cut:
    taken = [each.shown if any_shown else each.first for each in outcomes if each.certainty >= threshold]
    return Cut(threshold=threshold, taken=len(taken), right=sum(taken))


def _precise(outcomes: list[Outcome], precision: float) -> Cut | None:
    certainties, right = (
        np.array([each.certainty for each in outcomes]),
        np.array([each.first for each in outcomes], bool),
    )
    threshold = threshold_for(certainties, right, precision)
    return None if threshold is None else _cut(outcomes, threshold)


def _best_to_show(outcomes: list[Outcome]) -> Cut | None:
    """The confidence at which right suggestions most outweigh wrong ones, if a right one is worth two wrong ones.

    Of equally good thresholds, it is the nearest to 0.5.
    """
    cuts = [_cut(outcomes, step / 20, any_shown=True) for step in range(20)]
    best = max(cuts, key=lambda cut: (3 * cut.right - cut.taken, -abs(cut.threshold - 0.5)))
    return best if best.right else None
