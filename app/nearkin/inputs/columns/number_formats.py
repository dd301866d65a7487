"""Numbers as spreadsheets in different locales write them."""

import re
from collections.abc import Iterable

_MAX_DIGITS = 15
"""Past this a float loses digits, and a run of digits is more likely a code than a quantity."""


def _grammar(groups: str, mark: str) -> re.Pattern[str]:
    return re.compile(
        rf"([-−]?)(0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{groups} \xa0\u202f'’][0-9]{{3}})+)"
        rf"(?:[{mark}]([0-9]+))?([eE][+-][0-9]{{1,2}})?"
    )


_GRAMMARS = {"point": _grammar(",", "."), "comma": _grammar(".", ",")}
_CODE = re.compile(rf"0[0-9]+|\+[0-9]{{7,}}|[0-9]{{{_MAX_DIGITS + 1},}}")
_CURRENCY = re.compile(r"\s?([$€£₽]|\b(?:eur|usd|gbp|rub|руб|р)\b\.?)\s?", re.IGNORECASE)
# Accountants' negatives. Only with a fraction or thousands, because (1) is a footnote and 5- a school mark.
_NEGATIVE = re.compile(r"\((\d+\D\d.*)\)|(\d+\D\d.*)-")
_FULL_WIDTH = {code + 0xFEE0: code for code in b"0123456789.,-"}
_NOT_DIGIT = re.compile(r"[^0-9]")


def int_if_whole(number: float) -> int | float:
    """12.0 as 12, so that a number is the same whichever form it came in."""
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def to_number(value: str, mark: str) -> int | float | None:
    """The number that the value stands for with a decimal "point" or "comma", or None."""
    if len(value) > 40:
        return None
    found = _GRAMMARS[mark].fullmatch(value) or _GRAMMARS[mark].fullmatch(_bare(value))
    if found is None:
        return None
    sign, digits, fraction, exponent = found.groups()
    digits = digits if digits.isdigit() else _NOT_DIGIT.sub("", digits)
    if len(digits) > _MAX_DIGITS or len(digits + (fraction or "").rstrip("0")) > 22:
        return None
    return int_if_whole(float(f"{'-' if sign else ''}{digits}.{fraction or 0}{exponent or ''}"))


def _bare(value: str) -> str:
    """The value in ordinary digits, with a leading minus and no currency."""
    value = _CURRENCY.sub("", value.translate(_FULL_WIDTH), 1)
    negative = _NEGATIVE.fullmatch(value)
    return f"-{negative[1] or negative[2]}" if negative else value


class NumberProfile:
    """What a column's values say about whether they are quantities, and about their decimal mark."""

    def __init__(self) -> None:
        self.matches = 0
        self.mismatches = 0
        self.codes = False
        """Whether some value, such as 0042, would not survive as a number."""
        self.unambiguous: set[str] = set()
        self.ambiguous: str | None = None
        """A value that is another number under each decimal mark."""
        self.currencies: set[str] = set()
        self._decimals: set[int] = set()
        self._trailing_zero = False

    def add(self, values: Iterable[object]) -> None:
        """Takes distinct, non-empty values into account."""
        for value in values:
            if self.mismatches > self.matches + 100:
                return
            if not isinstance(value, str):
                self.matches += 1
            elif _CODE.fullmatch(value):
                self.codes = True
                self.mismatches += 1
            elif value.isascii() and value.isdigit():
                self.matches += 1
            else:
                self._add_one(value)

    def _add_one(self, value: str) -> None:
        point, comma = to_number(value, "point"), to_number(value, "comma")
        if point is None and comma is None:
            self.mismatches += 1
            return
        self.matches += 1
        self.currencies.update(sign.lower() for sign in _CURRENCY.findall(value))
        if point is None or comma is None:
            self.unambiguous.add("comma" if point is None else "point")
        elif point != comma:
            self.ambiguous = self.ambiguous or value
        fraction = value.partition(".")[2]
        if comma is None and fraction.isdigit():
            self._decimals.add(len(fraction))
            self._trailing_zero |= len(fraction) > 1 and fraction.endswith("0")

    @property
    def is_numeric(self) -> bool:
        """Whether most values are numbers."""
        return self.matches > self.mismatches

    @property
    def is_quantities(self) -> bool:
        """Whether the values lose nothing as numbers. 1.10 beside 1.9 is a version, and would lose its zero."""
        versions = self._trailing_zero and len(self._decimals) > 1 and not self.currencies
        return self.is_numeric and not self.codes and not versions and len(self.currencies) < 2

    def mark(self, of_other_columns: set[str]) -> str | None:
        """The column's decimal mark, or None if it is not settled."""
        marks = self.unambiguous or (of_other_columns if self.ambiguous else {"point"})
        return next(iter(marks)) if len(marks) == 1 else None
