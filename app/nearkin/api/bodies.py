"""Parsing a JSON body, within limits that keep a small body from taking much time or memory."""

import re
from typing import Any

from pydantic_core import from_json

from nearkin import limits
from nearkin.errors import TooLargeError, UsageError

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def parse(body: bytes, *, holds_documents: bool) -> Any:
    """None for an empty body. Documents may be many and wide; any other request is small in all but its texts."""
    body = body.removeprefix(b"\xef\xbb\xbf")
    most = limits.MAX_DOCUMENT_BODY_VALUES if holds_documents else limits.MAX_BODY_VALUES
    if _has_more_values(body, most):
        raise TooLargeError(f"The body holds over {most:,} JSON values. Send less at a time.")
    try:
        parsed = from_json(body, allow_inf_nan=False, cache_strings="keys") if body else None
    except ValueError as error:
        raise UsageError(
            f"The body is not valid JSON: {error}. Send UTF-8, with no NaN, Infinity or lone surrogate.", "invalid_json"
        ) from None
    if len(body) > limits.MAX_ENTRIES:
        _check_entries(parsed, 1 if holds_documents else 3)
    return parsed


def _has_more_values(body: bytes, most: int) -> bool:
    """Every value but the outermost follows a comma or an opening bracket that is outside any string."""

    def separators(start: int, end: int) -> int:
        return body.count(b",", start, end) + body.count(b"[", start, end) + body.count(b"{", start, end)

    if len(body) <= most or separators(0, len(body)) <= most:
        return False
    count = position = 0
    for strings, string in enumerate(_STRING.finditer(body)):
        count += separators(position, string.start())
        position = string.end()
        if count > most or strings > 2 * most:
            return True
    return count + separators(position, len(body)) > most


def _check_entries(value: object, depth: int) -> None:
    """Validation reports each wrong entry, at a cost far above that of parsing it."""
    if not isinstance(value, list | dict):
        return
    if len(value) > limits.MAX_ENTRIES:
        raise UsageError(
            f"A list or object in the body has {len(value):,} entries. The limit is {limits.MAX_DOCUMENTS:,} "
            "documents, ids or values in a request."
        )
    for item in (value.values() if isinstance(value, dict) else value) if depth else ():
        _check_entries(item, depth - 1)
