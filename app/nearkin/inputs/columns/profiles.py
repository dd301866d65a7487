"""What a whole column holds, gathered block by block in constant memory."""

import re
from typing import Any

from nearkin.inputs.columns.date_formats import DateProfile
from nearkin.inputs.columns.number_formats import NumberProfile

BOOLEANS = {"true": True, "false": False, "истина": True, "ложь": False}
PLACEHOLDER = re.compile(r"[-–—?\s]*|n/?a|nan|nat|null|none|\\n|#[\w/]+[!?]?|н/д|0000-00-00.*", re.IGNORECASE)
"""What exports write where there is no value."""

_SHORT = 64
_SAMPLED = 2_000


class Profile:
    """The evidence on one column."""

    def __init__(self) -> None:
        self.filled = False
        self.lists = False
        self.objects = False
        self.booleans = True
        """Whether every value is a word for true or false."""
        self.whole_floats = True
        """Whether every value is like 12.0, as pandas writes whole numbers in a column with gaps."""
        self.dates = DateProfile()
        self.numbers = NumberProfile()
        self._texts = self._characters = self._spaces = 0

    def add(self, cells: list[Any]) -> None:
        """Takes a block's cells into account."""
        kinds = set(map(type, cells))
        if list in kinds:
            self.lists = True
            cells = [item for cell in cells for item in (cell if isinstance(cell, list) else (cell,))]
            kinds = set(map(type, cells))
        if dict in kinds or list in kinds:
            self.objects |= dict in kinds
            self.filled = True
            cells = [cell for cell in cells if not isinstance(cell, dict | list)]
        if self._texts < _SAMPLED:
            texts = [cell for cell in cells if cell and isinstance(cell, str)]
            self._texts += len(texts)
            self._characters += sum(map(len, texts))
            self._spaces += sum(text.count(" ") for text in texts)
        if self.numbers.mismatches > self.numbers.matches + 100 and self.dates.mismatches > self.dates.matches + 100:
            return
        distinct = dict.fromkeys(cell[: _SHORT + 1] if isinstance(cell, str) else cell for cell in cells)
        distinct.pop(None, None)
        distinct.pop("", None)
        self.filled |= bool(distinct)
        values = [value for value in distinct if not (isinstance(value, str) and PLACEHOLDER.fullmatch(value))]
        self.booleans = self.booleans and all(str(value).lower() in BOOLEANS for value in values)
        self.whole_floats = self.whole_floats and all(re.fullmatch(r"\d+\.0", str(value)) for value in values)
        self.dates.add(values)
        self.numbers.add(values)

    @property
    def length(self) -> float:
        """The mean length of the first texts."""
        return self._characters / max(self._texts, 1)

    def is_prose(self, length: int) -> bool:
        """Whether the cells are single runs of words of at least this mean length."""
        return not self.lists and self.length >= length and self._spaces * 15 >= self._characters
