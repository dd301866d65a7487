"""A row's language, which is kept among its filter fields."""

import numpy as np
from numpy.typing import NDArray

from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.numeric.kernels import kernel
from nearkin_engine.option_checks import LANGUAGES
from nearkin_engine.records import LANGUAGE_FIELD
from nearkin_engine.segments.fields import Fields, column_of, key_of

_COLUMN = column_of(LANGUAGE_FIELD, True)
_CODES = {key_of(language): language for language in LANGUAGES}


def languages_of(fields: Fields, rows: Ints) -> list[str | None]:
    return list(map(_CODES.get, _keys(*fields, rows, _COLUMN).tolist()))


def with_languages(fields: Fields, languages: list[str], choices: Ints) -> Fields:
    """Gives row i the language `languages[choices[i]]`."""
    ends, keys = fields.offsets[1:], np.array(list(map(key_of, languages)))[choices]
    offsets = fields.offsets + np.arange(len(fields.offsets))
    return Fields(offsets, np.insert(fields.columns, ends, _COLUMN), np.insert(fields.keys, ends, keys))


@kernel
def _keys(offsets: Ints, columns: Ints, keys: NDArray[np.float64], rows: Ints, column: int) -> NDArray[np.float64]:
    """Each row's last key in the column, or -1."""
    found = np.full(len(rows), -1.0)
    for i, row in enumerate(rows):
        for at in range(offsets[row + 1] - 1, offsets[row] - 1, -1):
            if columns[at] == column:
                found[i] = keys[at]
                break
    return found
