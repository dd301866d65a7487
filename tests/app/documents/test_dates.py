from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearkin.documents import dates

VILNIUS = ZoneInfo("Europe/Vilnius")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2026-03-01", "2026-03-01"),
        ("2026-03-01 09:30", "2026-03-01T07:30:00Z"),
        ("2026-07-01T09:30:00", "2026-07-01T06:30:00Z"),
        ("2026-03-01T09:30:00.250+0530", "2026-03-01T04:00:00.250000Z"),
        ("2026-03-01t09:30:00z", "2026-03-01T09:30:00Z"),
    ],
)
def test_times_become_utc_and_bare_dates_stay(value, expected):
    assert dates.canonical(value, VILNIUS) == expected


@pytest.mark.parametrize(
    "value", ["", "20260301", "2026-02-30", "2026-W09-1", "2026-03-01T25:00", "0001-01-01T00:00+05"]
)
def test_what_is_no_date_has_no_span(value):
    assert dates.span(value, UTC) is None


@pytest.mark.parametrize(("day", "hours"), [("2026-03-01", 24), ("2026-03-29", 23), ("2026-10-25", 25)])
def test_a_bare_date_is_its_whole_day_in_the_zone(day, hours):
    start, end = dates.span(day, VILNIUS)
    assert start == datetime.fromisoformat(day).replace(tzinfo=VILNIUS).timestamp()
    assert 0 < hours * 3600 - (end - start) < 0.001


@settings(derandomize=True)
@given(st.datetimes(datetime(1, 1, 3), datetime(9999, 12, 29)))
def test_the_canonical_spelling_is_the_same_instant_in_any_zone(moment):
    iso = dates.canonical(moment.isoformat(), VILNIUS)
    assert dates.canonical(iso, ZoneInfo("Asia/Tokyo")) == iso
    assert dates.span(iso, UTC) == dates.span(moment.isoformat(), VILNIUS)
