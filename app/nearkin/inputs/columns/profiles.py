"""What a whole column holds, gathered block by block in constant memory."""

import re
from typing import Any

from nearkin.inputs.columns.date_formats import DateProfile
from nearkin.inputs.columns.number_formats import NumberProfile

BOOLEANS = {"true": True, "false": False, "истина": True, "ложь": False}
PLACEHOLDER = re.compile(r"[-–—?\s]*|n/?a|nan|nat|null|none|\\n|#[\w/]+[!?]?|н/д|0000-00-00.*", re.IGNORECASE)
"""What exports write where there is no value."""

GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}(?:[ \xa0\u202f]\d{3})*")
"""A whole number with spaces between its thousands, as GLPI writes ids."""

_ISSUE_KEY = re.compile(r"[A-Z][A-Z0-9_]+-\d+")
# Chinese, Japanese and Thai put no spaces between words, which have about two of these characters each.
_WORD_BREAK = re.compile(r"\s+|[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{2}")
_SHORT = 64
_SAMPLED = 500


class Profile:
    """What is known of one column."""

    def __init__(self) -> None:
        self.filled = False
        self.lists = False
        self.objects = False
        self.booleans = True
        """Whether every value is a word for true or false."""
        self.whole_floats = True
        """Whether every value is like 12.0, as pandas writes whole numbers in a column with gaps."""
        self.grouped_numbers = True
        """Whether every value is a `GROUPED_NUMBER`."""
        self.issue_keys = True
        """Whether every cell is like IT-101."""
        self.dates = DateProfile()
        self.numbers = NumberProfile()
        self.count = 0
        """The number of texts that the lengths are measured on."""
        self._characters = self._sampled_characters = self._breaks = 0
        self._distinct: set[int] = set()

    def add(self, cells: list[Any]) -> None:
        """Takes a block's cells into account."""
        self.issue_keys = self.issue_keys and all(type(cell) is str and _ISSUE_KEY.fullmatch(cell) for cell in cells)
        kinds = set(map(type, cells))
        if list in kinds:
            self.lists = True
            cells = [item for cell in cells for item in (cell if isinstance(cell, list) else (cell,))]
            kinds = set(map(type, cells))
        if dict in kinds or list in kinds:
            self.objects |= dict in kinds
            self.filled = True
            cells = [cell for cell in cells if not isinstance(cell, dict | list)]
        if self.count < _SAMPLED:
            self._measure([cell for cell in cells if cell and isinstance(cell, str)])
        if self.numbers.mismatches > self.numbers.matches + 100 and self.dates.mismatches > self.dates.matches + 100:
            return
        distinct = dict.fromkeys(cell[: _SHORT + 1] if isinstance(cell, str) else cell for cell in cells)
        distinct.pop(None, None)
        distinct.pop("", None)
        self.filled |= bool(distinct)
        values = [value for value in distinct if not (isinstance(value, str) and PLACEHOLDER.fullmatch(value))]
        self.booleans = self.booleans and all(str(value).lower() in BOOLEANS for value in values)
        self.whole_floats = self.whole_floats and all(re.fullmatch(r"\d+\.0", str(value)) for value in values)
        self.grouped_numbers = self.grouped_numbers and all(GROUPED_NUMBER.fullmatch(str(value)) for value in values)
        self.dates.add(values)
        self.numbers.add(values)

    def _measure(self, texts: list[str]) -> None:
        starts = [text[:200] for text in texts]
        self.count += len(texts)
        self._characters += sum(map(len, texts))
        self._sampled_characters += sum(map(len, starts))
        self._breaks += sum(len(_WORD_BREAK.findall(start)) for start in starts)
        self._distinct.update(map(hash, texts))

    @property
    def length(self) -> float:
        """The mean length of the first texts."""
        return self._characters / max(self.count, 1)

    @property
    def words(self) -> float:
        """About how many words the first texts have on average."""
        return 1 + self.length * self._breaks / max(self._sampled_characters, 1)

    @property
    def is_varied(self) -> bool:
        """False for a column of categories, in which a few values fill many rows."""
        return len(self._distinct) > min(self.count / 2, 50)

    def is_prose(self, length: int) -> bool:
        """Whether the cells are single runs of words of at least this mean length."""
        if self.lists or self.numbers.is_numeric or self.dates.is_dates(date_name=True):
            return False
        return self.length >= length and self._breaks * 20 >= self._sampled_characters and self.is_varied
