"""Bytes to text."""

import codecs
import re
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import chardet

from nearkin.inputs.errors import FORMAT_NAMES, InputError, NotTextError, quoted
from nearkin.inputs.reading import Reading

if TYPE_CHECKING:
    from nearkin.inputs.sources import File

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")

MARK = "nearkin.mark"
"""An error handler that leaves a lone surrogate for bad bytes, so that the row that holds them is refused."""
codecs.register_error(MARK, lambda error: ("\udcff", error.end))

# Excel offers "CSV (MS-DOS)" and "CSV (Macintosh)" beside plain CSV.
_ERAS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.DOS | chardet.EncodingEra.LEGACY_MAC
# Cut in fours, so that UTF-16 and UTF-32 stay aligned.
_ASCII_RUN = re.compile(rb"([\0-\x7f]{32})(?:[\0-\x7f]{4})+([\0-\x7f]{32})")
_CHUNK = 16_384
_ASCII = bytes(range(128))
# A short Russian word scores higher in these rare Greek code pages than in Windows-1251.
_RARE = ("cp869", "mac-greek")
_FEW_LETTERS = 6
_FEW_BYTES = 20


def sample(path: Path) -> bytes:
    """The start of the file and its first parts that are not ASCII, however far in they lie.

    Long runs of ASCII are cut out, or a few Russian rows among English ones would be judged as English.
    """
    with path.open("rb") as file:
        chunks = iter(partial(file.read, _CHUNK), b"")
        parts = [next(chunks, b""), *islice((chunk for chunk in chunks if not chunk.isascii()), 32)]
    data = b"".join(parts)
    return data if data.isascii() else _ASCII_RUN.sub(rb"\1\2", data)


def detect(data: bytes, among: Sequence[str] | None = None) -> str | None:
    """The encoding of the data, or None if it is not text."""
    era = chardet.EncodingEra.ALL if among else _ERAS
    few = not among and len(set(data.translate(None, _ASCII))) < _FEW_LETTERS
    found = chardet.detect(
        data, encoding_era=era, max_bytes=len(data) + 1, include_encodings=among, no_match_encoding=None,
        exclude_encodings=_RARE if few else None, prefer_superset=False, compat_names=False,
    )["encoding"]  # fmt: skip
    return "utf-8" if found in ("ascii", "utf-8-sig") else found


def text_encoding(file: File, reading: Reading) -> str:
    """The encoding of a text file. Raises InputError if it is not text, and notes a doubtful choice in the reading."""
    data = sample(file.path)
    encoding = detect(data)
    if encoding is None:
        raise NotTextError(
            f"{file.name} is not text, nor another format that nearkin reads. Export it as {FORMAT_NAMES}; "
            "if it is one of those, name its encoding with --encoding."
        )
    _check_unmixed(file.name, data, encoding)
    note_doubt(reading, data, encoding)
    return encoding


def note_doubt(reading: Reading, data: bytes, encoding: str) -> None:
    """Says so if too few bytes are outside ASCII to tell one code page from another."""
    if not encoding.startswith("utf") and 0 < len(data.translate(None, _ASCII)) < _FEW_BYTES:
        word = re.search(r"[a-zA-Z]{0,20}[^\0-\x7f]+\w{0,20}", data.decode(encoding, "replace"))
        reading.notes.append(
            f"Too few bytes are outside ASCII to be sure of the encoding. As {encoding} they read "
            f"{quoted(word[0] if word else '')}; if that is wrong, name the encoding with --encoding."
        )


def _check_unmixed(name: str, data: bytes, encoding: str) -> None:
    """Refuses UTF-8 with a few stray bytes, which passes for a code page and would be garbled from end to end."""
    text = data.decode(errors="replace")
    stray = text.count("\ufffd")
    if not encoding.startswith("utf") and 0 < 5 * stray <= len(text) - len(text.encode("ascii", "ignore")):
        near = text[: text.index("\ufffd")][-40:]
        raise InputError(
            f"{name} is UTF-8 mixed with bytes that are not, first after {quoted(near)}. Pass --encoding utf-8 to "
            "find the row, and --skip-bad-rows with it to import the rest."
        )


def open_text(path: Path, encoding: str) -> TextIO:
    """The file as text, past its byte-order mark, with every kind of line end read as a line feed."""
    file = path.open(encoding=encoding, errors=MARK)
    try:
        if file.read(1) != "\ufeff":
            file.seek(0)
    except UnicodeError as error:
        file.close()
        raise InputError(f"The file is not {encoding} ({error}). Name its encoding with --encoding.") from None
    return file
