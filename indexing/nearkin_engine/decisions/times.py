"""Documents' dates as distances in days."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from nearkin_engine.numeric.arrays import Array
from nearkin_engine.records import DATE_FIELD, DAYS, Condition, Value

DAY = 86_400.0
_EPOCH_NOON = DAYS + date(1970, 1, 1).toordinal() - 0.5


def seconds_of(keys: Array) -> Array:
    """The date field's keys as epoch seconds. A bare date stands for its noon in UTC, and NaN stays NaN."""
    return np.where(keys > DAYS / 2, (keys - _EPOCH_NOON) * DAY, keys)


def moment_of(fields: Mapping[str, Sequence[Value]]) -> float:
    """A document's date in epoch seconds, or NaN."""
    return float(seconds_of(np.array(fields.get(DATE_FIELD) or [np.nan]))[0])


def within(moment: float, days: float) -> Condition:
    """The condition that a document is at most so many days from a moment, or has no date."""
    first, last = moment - days * DAY, moment + days * DAY
    times = (-DAYS / 2, first), (last, DAYS / 2)
    dates = (DAYS / 2, _EPOCH_NOON + first / DAY), (_EPOCH_NOON + last / DAY, 2 * DAYS)
    return Condition(DATE_FIELD, ranges=(*times, *dates), negated=True)
