"""How JSON values become the words and numbers that filters compare, alike for documents and for filters."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from functools import lru_cache
from hashlib import blake2b
from typing import Any
from zoneinfo import ZoneInfo

import orjson

from nearkin.documents import dates
from nearkin.documents.tags import with_tags
from nearkin_engine.records import ANSWER_FIELD as ANSWER_FIELD
from nearkin_engine.records import DATE_FIELD as DATE_FIELD
from nearkin_engine.records import DAYS as DAYS
from nearkin_engine.records import METADATA_PREFIX as METADATA_PREFIX
from nearkin_engine.records import Value

_EXACT = 2**53
_LONGEST_WORD = 64
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,39})(\.\d{1,20})?", re.ASCII)

_Readings = tuple[tuple[Value, ...], tuple[Value, ...]]
"""A value as words and numbers, and as times."""


def time_field(field: str) -> str:
    """Where a field's dates are kept, apart from its numbers."""
    return field if field == DATE_FIELD else f"time.{field}"


def fields_of(
    answer: str | None, when: str | None, metadata: Mapping[str, Any], zone: ZoneInfo
) -> dict[str, tuple[Value, ...]]:
    """A document's fields. Null, blank text and an empty list count as no value."""
    fields = {DATE_FIELD: _read_text(when, zone)[1]} if when else {}
    named = [(METADATA_PREFIX + key, with_tags(key, metadata)) for key in metadata]
    for field, value in [(ANSWER_FIELD, answer), *named] if answer else named:
        values, times = _read(value, zone)
        if values:
            fields[field] = values
        if times:
            fields[time_field(field)] = times
    return fields


def _read(value: object, zone: ZoneInfo) -> _Readings:
    if isinstance(value, str):
        return _read_text(value, zone) if len(value) <= _LONGEST_WORD else ((word(value),), ())
    if isinstance(value, bool):
        return (word(str(value)),), ()
    if isinstance(value, int | float):
        exact = abs(value) <= _EXACT and float(value).is_integer()
        return ((float(value),) if exact else (float(value), word(spelling(value)))), ()
    if isinstance(value, list):
        items = [_read(item, zone) for item in value]
        return tuple(each for item in items for each in item[0]), tuple(each for item in items for each in item[1])
    return ((word(orjson.dumps(value).decode()),) if value else ()), ()


@lru_cache(maxsize=16_384)
def _read_text(text: str, zone: ZoneInfo) -> _Readings:
    if not text.strip():
        return (), ()
    if (amount := number(text)) is not None:
        # The spelling stays beside a fraction or a long number: version 1.10 is not 1.1, and an id has every digit.
        return ((amount, text) if whole_number(text) is None else (amount,)), ()
    if span := dates.span(text, zone):
        return (text,), (span[0] if span[0] == span[1] else DAYS + date.fromisoformat(text).toordinal(),)
    return (word(text),), ()


def number(text: str) -> float | None:
    """The number that a text spells. With a leading zero it is a code, and no number."""
    return float(text) if _NUMBER.fullmatch(text) else None


def whole_number(text: str) -> float | None:
    """The same, if it has no fraction and a float holds it exactly."""
    return float(text) if _NUMBER.fullmatch(text) and "." not in text and abs(int(text)) <= _EXACT else None


def spelling(value: float) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def word(text: str) -> str:
    """A text as it is compared: exactly, but for the case of true and false. A long one is known by its digest."""
    if len(text) > _LONGEST_WORD:
        return blake2b(text.encode(), digest_size=16).hexdigest()
    return text.lower() if text.lower() in ("true", "false") else text


def time_ranges(first: float, last: float, zone: ZoneInfo) -> tuple[tuple[float, float], ...]:
    """The values within a closed span of epoch seconds: its times, and the days that it touches."""
    return (max(first, -DAYS / 2), min(last, DAYS / 2)), (DAYS + _day(first, zone), DAYS + _day(last, zone))


def _day(moment: float, zone: ZoneInfo) -> int:
    try:
        return datetime.fromtimestamp(moment, zone).toordinal()
    except OverflowError, ValueError, OSError:
        return 0 if moment < 0 else date.max.toordinal() + 1
