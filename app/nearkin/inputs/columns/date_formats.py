"""Dates as people and their programs write them, turned into ISO 8601."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from nearkin.documents import dates
from nearkin.inputs.columns import locales
from nearkin.inputs.columns.names import name_key

# Abbreviations with several meanings in common use, such as CST, IST and BST, are left out.
_OFFSETS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3, "мск": 3}
_OFFSETS |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}

_TIME = re.compile(
    r"(?:,?\s+(?:(?:at|в|um|à|a las|às|om|kl\.?|klo|-)\s+)?|t)"
    r"(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)?\s*(?:([ap])\.?\s?m\.?|val\.?|uhr)?"
    r"\s*([^\W\d]{1,4})?\s*(?:([+-])(\d\d?):?(\d\d)?)?(?:\s+\(?[a-z]{3,4}\)?)?$"
)
_CTIME = re.compile(r"(\w{3} \w{3} +\d\d?)( \d\d:\d\d:\d\d(?: \S+)?)( \d{4})")
_NUMERIC = re.compile(r"(\d{1,4})([./ -]) ?(\d\d?)\2 ?(\d{1,4})\.?(?: ?г\.?)?", re.ASCII)
_FILLER = re.compile(
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|пн|вт|ср|чт|пт|сб|вс)\b|(?<=\d)(?:st|nd|rd|th)\b"
    r"|(?<![^\W\d])(?:г|года|р|m|d|of|de|del|er)\b|[年日년일]"
)
_LOCAL_PERIOD = re.compile(r"([^\0-\u2fff]{2})?\s?(\d\d?:\d\d(?::\d\d)?)\s?([^\d+-]{2,12})?$")
_NUMBERED_MONTH = re.compile(r"(?<!\d)0?([1-9]|1[0-2])\s?[月월]|thg\s?([1-9]|1[0-2])(?!\d)")
_TOKEN = re.compile(r"[0-9]+|[^\W\d]+")
_NUMBER = re.compile(r"[0-9]{5,19}(?:[.,][0-9]+)?")
_VERSION = re.compile(r"\d\d?([. -])\d\d?\1\d\d")
_NAMED_ZONE = re.compile(r"[\s(\[]+([A-Za-z]+/[\w/+-]+|UTC)[)\]]?$")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SERIALS = range(20_000, 80_000)

_zone_names = cache(available_timezones)


def split_zone(text: str) -> tuple[str, ZoneInfo | None]:
    """A date or a column's name apart from the zone that it ends with, as in `Created (Europe/Vilnius)`."""
    found = _NAMED_ZONE.search(text[-64:]) if text[-1:] > "9" or text[-1:] == ")" else None
    if found and found[1] in _zone_names():
        return text.removesuffix(found[0]), ZoneInfo(found[1])
    return text, None


def _split(value: str) -> tuple[str, str]:
    """The day as it is written, and the time in ISO form ("" if there is none)."""
    value = value.strip().lower()
    if value[:1].isalpha() and (ctime := _CTIME.fullmatch(value)):
        value = ctime[1] + ctime[3] + ctime[2]
    found = _TIME.search(value, 6)
    if ":" in value and (not found or not value.isascii() or (found[6] and found[6] not in _OFFSETS)):
        value = _LOCAL_PERIOD.sub(_english_period, value)
        found = _TIME.search(value, 6)
    if found is None:
        return value, ""
    hour, minute, second, fraction, half, zone, sign, hours, minutes = found.groups()
    if half and int(hour) <= 12:
        hour = str(int(hour) % 12 + 12 * (half == "p"))
    if sign:
        offset = f"{sign}{hours:0>2}:{minutes or '00'}"
    elif zone is None:
        offset = ""
    elif zone in _OFFSETS:
        offset = f"{_OFFSETS[zone]:+03}:00"
    else:
        return value, ""
    return value[: found.start()], f"T{hour:0>2}:{minute}:{second or '00'}{fraction or ''}{offset}"


def _english_period(time: re.Match[str]) -> str:
    """`11:30 odp.` or `오후 11:30` as `11:30 pm`."""
    word = time[1] or time[3]
    period = word and locales.words().periods.get(name_key(word))
    return f" {time[2]} {period}" if period else time[0]


def _named_month(day: str) -> tuple[str, str, str] | None:
    """The year, month and day of a date whose month is a word."""
    day = _NUMBERED_MONTH.sub(lambda found: f" {locales.month_name(int(found[1] or found[2]))} ", day)
    tokens = _TOKEN.findall(_FILLER.sub(" ", day))
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    if len(numbers) != 2 or len(tokens) not in (3, 4):
        return None
    *weekday, word = (token for token in tokens if token not in numbers)
    year, number = numbers if len(numbers[0]) == 4 else reversed(numbers)
    if len(year) not in (2, 4) or len(number) > 2 or (weekday and name_key(weekday[0]) not in locales.words().weekdays):
        return None
    month = locales.month(word)
    return (year, str(month), number) if month else None


@lru_cache(maxsize=16_384)
def _candidates(day: str) -> dict[str, str]:
    """The ISO date that a day stands for under each order that fits it; the key is "" if no order is needed."""
    if found := _NUMERIC.fullmatch(day):
        first, _, second, third = found.groups()
        if len(first) == 4:
            choices = {"": (first, second, third)}
        else:
            choices = {"day-first": (third, second, first), "month-first": (third, first, second)}
            choices["year-first"] = (first, second, third)
    elif named := _named_month(day):
        choices = {"": named}
    else:
        return {}
    isos = {order: f"{_full_year(year)}-{month:0>2}-{number:0>2}" for order, (year, month, number) in choices.items()}
    return {order: iso for order, iso in isos.items() if len(iso) == 10 and dates.parse(iso)}


def _full_year(year: str) -> str:
    return year if len(year) != 2 else ("19" if year >= "69" else "20") + year


def read_date(value: str, order: str, zone: tzinfo) -> str | None:
    """The canonical date, or None if the value is no date in that order. `zone` is for a time that names none."""
    if len(value) > 64:
        return None
    if value[4:5] == "-" and (date := dates.canonical(value, zone)):
        return date
    value, named = split_zone(value)
    day, time = _split(value)
    candidates = _candidates(day)
    iso = candidates.get("") or candidates.get(order)
    return iso and dates.canonical(iso + time, named or zone)


def number_to_iso(value: object) -> str | None:
    """A number that stands for a date: a spreadsheet's serial, 20260301, or Unix time from seconds to nanoseconds."""
    text = str(value)
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    if int(number) in _SERIALS:
        moment = _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        return moment.date().isoformat() if number.is_integer() else moment.isoformat()
    if len(text) in (8, 14) and text.isdigit() and text.startswith(("19", "20")):
        day = f"{text[:4]}-{text[4:6]}-{text[6:8]}"
        return day if len(text) == 8 else f"{day}T{text[8:10]}:{text[10:12]}:{text[12:]}"
    for unit in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / unit < 1e10:
            return datetime.fromtimestamp(number / unit, UTC).isoformat()
    return None


class DateProfile:
    """What a column's values say about whether they are dates, and in which order."""

    def __init__(self) -> None:
        self.matches = 0
        self.mismatches = 0
        self.numbers = 0
        self.serials = 0
        self.versions = 0
        self.unambiguous: dict[str, str] = {}
        """For each order, a value that can be read in no other."""
        self.ambiguous: str | None = None
        """A value that reads differently day-first and month-first."""
        self.dotted = True

    def add(self, values: Iterable[object]) -> None:
        """Takes distinct, non-empty values into account."""
        for value in values:
            if self.mismatches > self.matches + self.numbers + 100:
                return
            if isinstance(value, str) and value[4:5] == "-" and dates.parse(value):
                self.matches += 1
            elif (
                isinstance(value, str)
                and len(value) <= 64
                and (candidates := _candidates(_split(split_zone(value)[0])[0]))
            ):
                self.matches += 1
                if "" not in candidates:
                    self._add_one(value, candidates)
            elif number_to_iso(value):
                self.numbers += 1
                self.serials += len(str(value).replace(",", ".").partition(".")[0]) == 5
            else:
                self.mismatches += 1

    def _add_one(self, value: str, candidates: dict[str, str]) -> None:
        self.versions += _VERSION.fullmatch(value) is not None
        self.dotted &= "." in value[:3]
        day_first, month_first = candidates.get("day-first"), candidates.get("month-first")
        if day_first and month_first:
            if day_first != month_first:
                self.ambiguous = self.ambiguous or value
        elif day_first or month_first:
            self.unambiguous.setdefault("day-first" if day_first else "month-first", value)

    @property
    def could_date_documents(self) -> bool:
        """Whether most values are dates, or numbers that can stand for dates."""
        return self.matches + self.numbers > self.mismatches

    def is_dates(self, *, date_name: bool) -> bool:
        """Whether most values are dates. One like 1.2.10 counts only in a column that is named for dates."""
        versions = 0 if date_name else self.versions
        return self.matches - versions > self.mismatches + self.numbers + versions

    def order(self, of_other_columns: set[str]) -> str | None:
        """The column's order, or None if it is not settled. Nobody writes 03.02.2026 for the second of March."""
        if self.unambiguous:
            return next(iter(self.unambiguous)) if len(self.unambiguous) == 1 else None
        if self.ambiguous is None or self.dotted:
            return "day-first"
        return next(iter(of_other_columns)) if len(of_other_columns) == 1 else None
