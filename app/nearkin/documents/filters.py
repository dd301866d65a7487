"""A request's `filter` as the engine's conditions."""

import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any
from zoneinfo import ZoneInfo

from nearkin import limits
from nearkin.documents import dates, fields
from nearkin.documents.document import normalize_key
from nearkin.documents.fields import ANSWER_FIELD, DATE_FIELD, METADATA_PREFIX
from nearkin.errors import UsageError, listed
from nearkin_engine.option_checks import LANGUAGES
from nearkin_engine.records import CLUSTER_FIELD, LANGUAGE_FIELD, Condition

_OWN_FIELDS = (DATE_FIELD, CLUSTER_FIELD, ANSWER_FIELD)
_LANGUAGE = "language"
_BOUNDS = ("gt", "gte", "lt", "lte")
_OPERATORS = ("not", "exists", *_BOUNDS)
_MICROSECOND = 1e-6


def conditions(given: Mapping[str, Any], known_keys: Collection[str], zone: ZoneInfo) -> tuple[Condition, ...]:
    """The conditions that must all hold. `known_keys` are the metadata keys that documents have held."""
    if len(given) > limits.MAX_FILTER_KEYS:
        raise _wrong("", f"it has {len(given):,} keys, and the limit is {limits.MAX_FILTER_KEYS}")
    lists = (test.get("not") if isinstance(test, dict) else test for test in given.values())
    if (count := sum(len(values) for values in lists if isinstance(values, list))) > limits.MAX_FILTER_VALUES:
        raise _wrong("", f"it lists {count:,} values, and the limit is {limits.MAX_FILTER_VALUES:,}")
    found: list[Condition] = []
    for key, test in given.items():
        name = normalize_key(key)
        field = name if name in _OWN_FIELDS or name.startswith(METADATA_PREFIX) else METADATA_PREFIX + name
        # A collection that has a metadata key of this name filters on that.
        if name == _LANGUAGE and name not in known_keys:
            field = LANGUAGE_FIELD
        known = field in (*_OWN_FIELDS, LANGUAGE_FIELD) or field.removeprefix(METADATA_PREFIX) in known_keys
        if not known and not (isinstance(test, dict) and test.keys() == {"exists"}):
            names = [*_OWN_FIELDS, *(METADATA_PREFIX + each if each in _OWN_FIELDS else each for each in known_keys)]
            names += [_LANGUAGE] * (_LANGUAGE not in known_keys)
            raise UsageError(
                f"No document has held the filter key {key[:100]!r}. The keys are: {listed(names, 100)}.",
                "unknown_filter_key",
            )
        found += _operators(field, test, zone) if isinstance(test, dict) else [_any_of(field, test, zone)]
    return tuple(found)


def _wrong(field: str, reason: str) -> UsageError:
    key = _LANGUAGE if field == LANGUAGE_FIELD else field.removeprefix(METADATA_PREFIX)
    place = f"filter.{key[:100]}" if field else "filter"
    return UsageError(f"{place}: {reason}.", "invalid_filter")


def _operators(field: str, test: dict[str, Any], zone: ZoneInfo) -> Iterator[Condition]:
    if not test or test.keys() - _OPERATORS:
        raise _wrong(field, f"an object takes one or more of {', '.join(_OPERATORS)}")
    if "exists" in test:
        if not isinstance(test["exists"], bool):
            raise _wrong(field, "exists takes true or false")
        yield Condition(field, any_value=True, negated=not test["exists"])
    if "not" in test:
        yield _any_of(field, test["not"], zone, negated=True)
    if bounds := {name: test[name] for name in _BOUNDS if name in test}:
        yield _between(field, bounds, zone)


def _any_of(field: str, given: object, zone: ZoneInfo, *, negated: bool = False) -> Condition:
    words: list[str] = []
    numbers: list[tuple[float, float]] = []
    spans = []
    values = given if isinstance(given, list) else [given]
    for value in values:
        if not isinstance(value, str | int | float) or (isinstance(value, float) and not math.isfinite(value)):
            raise _wrong(field, 'a value is a string, a finite number, true or false; for none, use {"exists": false}')
        text = value.replace("\0", "") if isinstance(value, str) else fields.spelling(value)
        is_fraction = isinstance(value, float) and not value.is_integer()
        amount = _amount(value) if is_fraction else fields.whole_number(text)
        span = dates.span(text, zone)
        _check_kind(field, is_time=span is not None, is_number=amount is not None)
        if field == LANGUAGE_FIELD and text not in LANGUAGES:
            raise _wrong(field, "give a two-letter code in lower case, such as en, ru or lt")
        if amount is None:
            words.append(fields.word(text))
        else:
            numbers.append((amount, amount))
        if span:
            spans.append(span)
    # Among other values, a date matches only its own spelling.
    if len(spans) < len(values):
        return Condition(field, tuple(words), tuple(numbers), negated=negated)
    ranges = tuple(each for span in spans for each in fields.time_ranges(*span, zone))
    return Condition(fields.time_field(field), ranges=ranges, negated=negated)


def _between(field: str, bounds: dict[str, Any], zone: ZoneInfo) -> Condition:
    low, high = -math.inf, math.inf
    kinds = set()
    for name, value in bounds.items():
        span = dates.span(value, zone) if isinstance(value, str) else None
        amount = _amount(value)
        _check_kind(field, is_time=span is not None, is_number=amount is not None)
        if span:
            first, last = span
            before = min(first - _MICROSECOND, math.nextafter(first, -math.inf))
            after = max(last + _MICROSECOND, math.nextafter(last, math.inf))
        elif amount is not None:
            first = last = amount
            before, after = math.nextafter(amount, -math.inf), math.nextafter(amount, math.inf)
        else:
            raise _wrong(field, f"{name} takes a number, or an ISO 8601 date or time")
        kinds.add(span is not None)
        if name in ("gt", "gte"):
            low = max(low, after if name == "gt" else first)
        else:
            high = min(high, before if name == "lt" else last)
    if len(kinds) > 1:
        raise _wrong(field, "one bound is a date and another a number")
    if low > high:
        return Condition(field)
    if True in kinds:
        return Condition(fields.time_field(field), ranges=fields.time_ranges(low, high, zone))
    return Condition(field, ranges=((low, high),))


def _amount(value: object) -> float | None:
    if isinstance(value, str):
        return fields.number(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308:
        return float(value)
    return None


def _check_kind(field: str, *, is_time: bool, is_number: bool) -> None:
    if field == DATE_FIELD and not is_time:
        raise _wrong(field, "give an ISO 8601 date or time, such as 2026-03-01 or 2026-03-01T09:30:00Z")
    if field == LANGUAGE_FIELD and (is_time or is_number):
        raise _wrong(field, "give a language's code, such as en, ru or lt")
    if field == CLUSTER_FIELD and not is_number:
        raise _wrong(field, "give a cluster's id, which is a number")
