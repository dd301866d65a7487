"""Why a file cannot be imported, in words that are safe to print."""

from collections.abc import Iterable

from nearkin.errors import cut_list
from nearkin_engine.errors import NearkinError


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out, so that a file cannot drive the terminal."""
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

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class MissingColumnError(InputError):
    """A table that lacks a named column, or any that is known to hold a title or a text."""

    code = "missing_column"
