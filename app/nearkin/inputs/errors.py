"""Why a file cannot be imported, in words that are safe to print."""

from collections.abc import Iterable, Sequence
from typing import Any

from nearkin.errors import cut_list
from nearkin_engine.errors import NearkinError

FORMAT_NAMES = "CSV, TSV, Excel, JSON, JSON Lines, XML, Parquet, mbox, .eml, .msg, .txt, .md or .html"


def printable(text: str) -> str:
    """The text on one line, with control characters escaped, so that a file cannot drive the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def quoted(value: object, most: int = 60) -> str:
    """A value from a file, shortened and in quotes."""
    text = str(value)
    return f"'{text}'" if len(text) <= most else f"'{text[:most]}…'"


def listed(values: Iterable[object], most: int = 40) -> str:
    """Values from a file, quoted and separated by commas."""
    return cut_list([quoted(value) for value in values], most)


class InputError(NearkinError):
    """A file that is missing, broken, too large or ambiguous. Nothing of the import is stored."""

    code = "invalid_input"
    readings: Sequence[Any] = ()
    """The `Reading` of each table up to the fault, so that a caller can offer the columns."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class MissingColumnError(InputError):
    """A table that lacks a named column, or any that is known to hold a title or a text."""

    code = "missing_column"


class NotTextError(InputError):
    """A file that is neither text nor in a binary format that nearkin reads."""
