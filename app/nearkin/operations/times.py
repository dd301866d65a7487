"""The engine's date field as times."""

from datetime import date
from zoneinfo import ZoneInfo

import numpy as np

from nearkin.documents import periods
from nearkin_engine.analytics.surprise import Times
from nearkin_engine.records import DAYS


def times_of(keys: Times, zone: ZoneInfo) -> Times:
    """Epoch seconds from the field's values. A bare date stands for the start of its day, and NaN stays."""
    is_day = keys > DAYS
    days, positions = np.unique(keys[is_day], return_inverse=True)
    times = keys.copy()
    times[is_day] = np.array([periods.bounds(spelt(day), "date", zone)[0] for day in days.tolist()])[positions]
    return times


def spelt(key: float) -> str:
    """One value as the document has it: a bare date, or a time in UTC."""
    return date.fromordinal(int(key - DAYS)).isoformat() if key > DAYS else periods.iso(key)
