"""Reading a column's cells as dates, numbers or truth values, in one way for the whole column."""

import re
from collections.abc import Callable, Mapping
from datetime import tzinfo
from functools import lru_cache, partial
from typing import Any

from nearkin.documents import dates
from nearkin.inputs.columns.date_formats import number_to_iso, read_date, split_zone
from nearkin.inputs.columns.number_formats import int_if_whole, to_number
from nearkin.inputs.columns.profiles import BOOLEANS, PLACEHOLDER, Profile
from nearkin.inputs.errors import InputError, quoted
from nearkin.inputs.options import InputOptions
from nearkin.inputs.tables import Table

_NAMED_FOR_DATES = re.compile(r"date|due|created|closed|resolved|_at$|_on$|дата|срок|создан|закрыт|data|terminas")
_NAMED_A_DATE = re.compile(r"^(?:date|дата)(?:_|$)|(?<!_to)_date$|(?:ed|open|due)date$|_data$|^due$")
_NAMED_FOR_CODES = re.compile(
    r"version|release|build|firmware|phone|mobile|zip|postal|верси|релиз|телефон|индекс|versij|telefon|pašto"
)


def _date(cell: object, order: str, zone: tzinfo) -> str | None:
    """The canonical date of a cell that is meant as one, whether in words or as a number."""
    return read_date(str(cell), order, zone) or dates.canonical(number_to_iso(cell) or "", zone)


class Values:
    """The converters for one table's columns. Each choice that the user should know of goes into the reading."""

    def __init__(self, table: Table, profiles: Mapping[str, Profile], options: InputOptions) -> None:
        self._table, self._profiles, self._options = table, profiles, options
        self._orders = {
            order for key in profiles if self._holds_dates(key) for order in profiles[key].dates.unambiguous
        }
        self._marks = {
            mark for key in profiles if self._holds_numbers(key) for mark in profiles[key].numbers.unambiguous
        }

    def document_date(self, key: str) -> Callable[[Any], str | None]:
        """A converter to a document's canonical date, which raises ValueError for a cell that is no date."""
        order = self._order(key)
        if order is None:
            raise InputError(f"{self._table.reading.source}: {self._order_ambiguity(key)}")
        evidence, name, zone = self._profiles[key].dates, self._table.names[key], self._zone(key)
        if evidence.unambiguous or evidence.ambiguous:
            self._table.reading.notes.append(f"Dates in {quoted(name)} are read {order}.")

        @lru_cache(maxsize=16_384)
        def convert(cell: Any) -> str | None:
            if date := _date(cell, order, zone):
                return date
            if cell is None or PLACEHOLDER.fullmatch(str(cell)):
                return None
            raise ValueError(
                f"{quoted(cell)} in {quoted(name)} is not a date such as 2026-03-01 09:30 "
                "(to keep the column as metadata, pass --date-field '')"
            )

        return convert

    def metadata(self, key: str) -> Callable[[Any], Any]:
        """A converter to a metadata value. A cell that does not fit its column stays as it is."""
        evidence = self._profiles[key].dates
        if (
            not self._table.typed
            and _NAMED_A_DATE.search(key)
            and evidence.serials > evidence.matches + evidence.mismatches
        ):
            self._table.reading.notes.append(f"Numbers in {quoted(self._table.names[key])} are spreadsheet dates.")
            zone = self._zone(key)
            return lambda cell: _date(cell, "", zone) or cell
        read = self._text_reader(key)

        def convert(cell: Any) -> Any:
            if isinstance(cell, str):
                value = read(cell) if read and len(cell) <= 64 else None
                return cell if value is None else value
            if isinstance(cell, float):
                return int_if_whole(cell)
            return [convert(item) for item in cell] if isinstance(cell, list) else cell

        return convert

    def _text_reader(self, key: str) -> Callable[[str], Any] | None:
        profile, notes = self._profiles[key], self._table.reading.notes
        if self._holds_dates(key):
            if order := self._order(key):
                return lru_cache(maxsize=1024)(partial(read_date, order=order, zone=self._zone(key)))
            notes.append(f"Kept as text: {self._order_ambiguity(key)}")
        elif self._holds_numbers(key):
            if mark := self._options.decimal_mark or profile.numbers.mark(self._marks):
                notes += [
                    f"Amounts in {quoted(self._table.names[key])} are stored without their {sign}."
                    for sign in profile.numbers.currencies
                ]
                return lru_cache(maxsize=1024)(partial(to_number, mark=mark))
            example = f", as in {quoted(profile.numbers.ambiguous)}" if profile.numbers.ambiguous else ""
            notes.append(
                f"Kept as text: the numbers in {quoted(self._table.names[key])} do not settle their decimal mark"
                f"{example}. Pass --decimal-mark point or --decimal-mark comma."
            )
        elif profile.booleans and not self._table.typed:
            return lambda cell: BOOLEANS.get(cell.lower())
        return None

    def _holds_dates(self, key: str) -> bool:
        date_name = _NAMED_FOR_DATES.search(key) is not None
        return self._profiles[key].dates.is_dates(date_name=date_name) and (
            date_name or not _NAMED_FOR_CODES.search(key)
        )

    def _holds_numbers(self, key: str) -> bool:
        return not self._table.typed and self._profiles[key].numbers.is_quantities and not _NAMED_FOR_CODES.search(key)

    def _zone(self, key: str) -> tzinfo:
        return split_zone(self._table.names[key])[1] or self._table.zone or self._options.zone

    def _order(self, key: str) -> str | None:
        return self._options.date_order or self._profiles[key].dates.order(self._orders)

    def _order_ambiguity(self, key: str) -> str:
        evidence, name = self._profiles[key].dates, quoted(self._table.names[key])
        if evidence.unambiguous:
            examples = " and ".join(f"{order} ({quoted(value)})" for order, value in evidence.unambiguous.items())
            doubt = f"the dates in {name} are both {examples}"
        else:
            doubt = f"the dates in {name}, such as {quoted(evidence.ambiguous)}, could be day-first or month-first"
        return f"{doubt}. Pass --date-order day-first or --date-order month-first."
