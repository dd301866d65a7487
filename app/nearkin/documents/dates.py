"""ISO 8601 dates and times: their canonical spelling, and the span of time that each stands for."""

import re
from datetime import UTC, date, datetime, time, tzinfo

_ISO = re.compile(
    r"\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[Zz]|[+-]\d\d(?::?\d\d)?)?)?",
    re.ASCII,
)


def parse(value: str) -> date | datetime | None:
    """A bare date, a time (naive if it has no offset), or None if the value is neither."""
    if _ISO.fullmatch(value) is None:
        return None
    try:
        moment = date.fromisoformat(value) if len(value) == 10 else datetime.fromisoformat(value.upper())
    except ValueError:
        return None
    # On the calendar's first and last day, a change of zone could leave it.
    return None if len(value) > 10 and value[:10] in ("0001-01-01", "9999-12-31") else moment


def canonical(value: str, zone: tzinfo) -> str | None:
    """A bare date as it is, a time in UTC (`2026-03-01T09:30:00Z`), or None if the value is neither."""
    moment = parse(value)
    if not isinstance(moment, datetime):
        return value if moment else None
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
    iso = moment.astimezone(UTC).isoformat()[:-6] + "Z"
    return None if iso[:10] in ("0001-01-01", "9999-12-31") else iso


def span(value: str, zone: tzinfo) -> tuple[float, float] | None:
    """The closed range of epoch seconds that a date or time covers; a bare date is its whole day in the zone."""
    moment = parse(value)
    if moment is None:
        return None
    if isinstance(moment, datetime):
        instant = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
        return instant, instant
    # Where clocks go back at midnight, the day ends with the second of the repeated hours.
    ends = (datetime.combine(moment, time.max.replace(fold=fold), zone).timestamp() for fold in (0, 1))
    return datetime.combine(moment, time.min, zone).timestamp(), max(ends)
