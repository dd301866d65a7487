"""Bytes to text."""

import codecs
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import chardet

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")

MARK = "nearkin.mark"
"""An error handler that leaves a lone surrogate for bad bytes, so that the row that holds them is refused."""
codecs.register_error(MARK, lambda error: ("\udcff", error.end))  # type: ignore[attr-defined]

_CHUNK = 16_384


def sample(path: Path) -> bytes:
    """The start of the file, and the first parts that are not plain ASCII, however far in they lie."""
    with path.open("rb") as file:
        chunks = iter(partial(file.read, _CHUNK), b"")
        return b"".join([next(chunks, b""), *islice((chunk for chunk in chunks if not chunk.isascii()), 32)])


def detect(data: bytes, among: Sequence[str] | None = None) -> str | None:
    """The encoding of the data, or None if it is not text."""
    era = chardet.EncodingEra.ALL if among else chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(
        data, encoding_era=era, max_bytes=len(data) + 1, include_encodings=among, no_match_encoding=None,
        prefer_superset=False, compat_names=False,
    )["encoding"]  # fmt: skip
    return "utf-8" if found in ("ascii", "utf-8-sig") else found


def open_text(path: Path, encoding: str) -> TextIO:
    """The file as text, past its byte-order mark, with every kind of line end read as a line feed."""
    file = path.open(encoding=encoding, errors=MARK)
    if file.read(1) != "\ufeff":
        file.seek(0)
    return file
