"""The names of months, weekdays and halves of the day in other languages, from the Unicode locale data in Babel."""

import calendar
from functools import cache
from typing import NamedTuple

from nearkin.inputs.columns.names import name_key

# The languages of Jira and Zendesk. Where two share a word, the earlier has it.
_LANGUAGES = "en ru lt es de fr pt it nl pl cs sk da sv nb fi et is hu ro tr uk bg el id lv ja ko zh vi he ar"
_SHORTENED = ("en", "ru", "lt", "de", "fi")
"""Languages whose exports cut a month's name at other lengths than the locale data does."""

_ENGLISH = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class Words(NamedTuple):
    """Each word is a `name_key`."""

    months: dict[str, int]
    weekdays: set[str]
    periods: dict[str, str]
    """"am" or "pm"."""


def month(word: str) -> int | None:
    """The month that a word names. English abbreviations, which most exports use, need no locale data."""
    return _ENGLISH.index(word) + 1 if word in _ENGLISH else words().months.get(name_key(word))


def month_name(number: int) -> str:
    """The English abbreviation of a month from 1 to 12."""
    return _ENGLISH[number - 1]


@cache
def words() -> Words:
    """The words of all the languages, loaded at the first need."""
    from babel import Locale

    # Java, and so Jira, has its own abbreviation of the German "März".
    found = Words({"mrz": calendar.MARCH.value}, set(), {})
    prefixes: dict[str, set[int]] = {}
    for language in _LANGUAGES.split():
        locale = Locale(language)
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                found.weekdays.update(map(name_key, locale.days[context][width].values()))
                for number, name in locale.months[context][width].items():
                    found.months.setdefault(key := name_key(name), number)
                    for length in range(3, len(key) if language in _SHORTENED else 0):
                        prefixes.setdefault(key[:length], set()).add(number)
        for period in ("am", "pm"):
            found.periods.setdefault(name_key(locale.day_periods["format"]["abbreviated"][period]), period)
    for prefix, numbers in prefixes.items():
        if len(numbers) == 1:
            found.months.setdefault(prefix, numbers.pop())
    return found
