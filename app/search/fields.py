"""How JSON values become the words and numbers that filters compare, alike for documents and for filters."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from functools import lru_cache
from hashlib import blake2b
from typing import Any
from zoneinfo import ZoneInfo

import orjson

from app import dates
from indexing.records import Value

DATE_FIELD, ANSWER_FIELD, METADATA_PREFIX = "date", "answer", "metadata."

DAYS = 1e12
"""A time is its epoch seconds. A bare date is DAYS plus its ordinal, so that a filter can treat it as a whole day."""

_EXACT = 2**53
_LONGEST_WORD = 64
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,15})(\.\d{1,20})?", re.ASCII)


def fields_of(
    answer: str | None, when: str | None, metadata: Mapping[str, Any], zone: ZoneInfo
) -> dict[str, list[Value]]:
    """A document's fields. Null, blank text and an empty list count as no value."""
    fields = {METADATA_PREFIX + key: values for key, value in metadata.items() if (values := _values(value, zone))}
    if answer:
        fields[ANSWER_FIELD] = _values(answer, zone)
    if when:
        fields[DATE_FIELD] = _values(when, zone)
    return fields


def _values(value: object, zone: ZoneInfo) -> list[Value]:
    if isinstance(value, str):
        return list(_of_text(value, zone)) if len(value) <= _LONGEST_WORD else [word(value)]
    if isinstance(value, bool):
        return [word(str(value))]
    if isinstance(value, int | float):
        return list(_of_text(spelling(value), zone)) if abs(value) > _EXACT else _of_number(value)
    if isinstance(value, list):
        return [each for item in value for each in _values(item, zone)]
    return [word(orjson.dumps(value).decode())] if value else []


def _of_number(value: float) -> list[Value]:
    return [float(value)] if float(value).is_integer() else [float(value), spelling(value)]


@lru_cache(maxsize=16_384)
def _of_text(text: str, zone: ZoneInfo) -> tuple[Value, ...]:
    if not text.strip():
        return ()
    if (amount := number(text)) is not None:
        # The spelling stays beside a fraction, since version 1.10 is not version 1.1.
        return (amount, text) if "." in text else (amount,)
    if span := dates.span(text, zone):
        return (span[0] if span[0] == span[1] else DAYS + date.fromisoformat(text).toordinal(),)
    return (word(text),)


def number(text: str) -> float | None:
    """The number that a text spells, unless reading it so would lose a leading zero or a digit."""
    if _NUMBER.fullmatch(text) is None or abs(int(text.partition(".")[0])) > _EXACT:
        return None
    return float(text)


def spelling(value: float) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def word(text: str) -> str:
    """A text as it is compared: exactly, but for the case of true and false. A long one is known by its digest."""
    if len(text) > _LONGEST_WORD:
        return blake2b(text.encode(), digest_size=16).hexdigest()
    return text.lower() if text.lower() in ("true", "false") else text


def time_ranges(first: float, last: float, zone: ZoneInfo) -> list[tuple[float, float]]:
    """The values within a closed span of epoch seconds: its times, and the days that it touches."""
    return [(max(first, -DAYS / 2), min(last, DAYS / 2)), (DAYS + _day(first, zone), DAYS + _day(last, zone))]


def _day(moment: float, zone: ZoneInfo) -> int:
    try:
        return datetime.fromtimestamp(moment, zone).toordinal()
    except (OverflowError, ValueError, OSError):
        return 0 if moment < 0 else date.max.toordinal() + 1
