"""The bounds of a period as users give them: a date, a time, or a span back from now such as `7d`."""

import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from nearkin.documents import dates
from nearkin.documents.document import normalize_key
from nearkin.documents.fields import DATE_FIELD
from nearkin.errors import UsageError

_SPAN = re.compile(r"(\d{1,5})([mhdw])", re.ASCII)
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_EARLIEST, _LATEST = datetime(1, 1, 2, tzinfo=UTC).timestamp(), datetime(9999, 12, 30, tzinfo=UTC).timestamp()


def iso(moment: float) -> str:
    """Epoch seconds as a time in UTC, spelt as stored dates are."""
    return datetime.fromtimestamp(min(max(moment, _EARLIEST), _LATEST), UTC).isoformat().removesuffix("+00:00") + "Z"


def absolute(value: str, name: str) -> str:
    """A date or time as it is. A span counts back from the start of this minute, so that pages of a result agree."""
    if span := _SPAN.fullmatch(value):
        return iso(time.time() // 60 * 60 - int(span[1]) * _SECONDS[span[2]])
    if dates.parse(value) is None:
        raise UsageError(
            f"{name} takes an ISO 8601 date or time, such as 2026-03-01 or 2026-03-01T09:30:00Z, "
            "or a span back from now, such as 30m, 12h, 7d or 2w."
        )
    return value


def bounds(value: str, name: str, zone: ZoneInfo) -> tuple[float, float]:
    """The first and the last moment that a value stands for, in epoch seconds."""
    span = dates.span(absolute(value, name), zone)
    assert span is not None
    return span


def with_period(
    given: Mapping[str, Any] | None,
    since: str | None,
    until: str | None,
    zone: ZoneInfo,
    names: tuple[str, str] = ("`since`", "`until`"),
) -> dict[str, Any]:
    """A filter that also keeps to the period, both of whose ends are included. Errors call the ends by `names`."""
    ends = zip(("gte", "lte"), names, (since, until), strict=True)
    period = {operator: absolute(value, name) for operator, name, value in ends if value is not None}
    if not period:
        return dict(given or {})
    if since and until and bounds(since, names[0], zone)[0] > bounds(until, names[1], zone)[1]:
        raise UsageError(f"{names[0]} is after {names[1]}. Swap them.")
    if DATE_FIELD in map(normalize_key, given or ()):
        raise UsageError(f"Give the period with {names[0]} and {names[1]}, or in the filter, but not in both.")
    return {**(given or {}), DATE_FIELD: period}
