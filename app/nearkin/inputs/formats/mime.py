"""Parsing one message of a mailbox or file, within limits."""

import codecs
import re
from email import message_from_bytes
from email.message import Message
from functools import partial
from itertools import count
from typing import Any

from nearkin.inputs.limits import MAX_DEPTH, MB
from nearkin.inputs.sources import File

MAX_PARTS = 10_000
MAX_HEADER_SIZE = MB // 4
_FREE_SIZE = 32 * MB
_SIZE_RATIO = 4
"""The parser takes ten times a message's size, so a larger message may be only this many times its packed file."""
_MOST_STEPS = 30_000_000
"""The parser compares each line with the boundary of every part around it. This is lines times levels."""

# An mbox writes ">From " for a line of text that starts with "From ".
_ESCAPED_FROM = re.compile(rb"(?m)^>(>*From )")
# Mailman's archives write `ann at example.com (Ann)`, with "at" in the list's language.
_HIDDEN_ADDRESS = re.compile(rb"(?m)^(From: [^\s@<>]+) [^\s@]{1,6} ([\w-]+(?:\.[\w-]+)+)(?= \(|\r?$)")
_SCRUBBED = re.compile(rb"(?m)^-{14} [^\n-]{3,40} -{14}\r?\n(?:.*\n){1,8}?(?i:url) ?: .*\n?")


class _Part(Message):
    """A part that stops the parser as soon as a limit is passed."""

    def __init__(self, numbers: count[int], lines: int, **options: Any) -> None:
        super().__init__(**options)
        self._lines, self._depth, self._header_size = lines, 1, 0
        if next(numbers) > MAX_PARTS:
            raise ValueError(f"it has more than {MAX_PARTS:,} parts")

    def attach(self, payload: Any) -> None:
        payload._depth = self._depth + 1
        if payload._depth > min(MAX_DEPTH, max(10, _MOST_STEPS // self._lines)):
            raise ValueError(f"its parts are nested more than {self._depth} levels deep")
        super().attach(payload)

    def set_raw(self, name: str, value: Any) -> None:
        self._header_size += len(name) + len(value)
        if self._header_size > MAX_HEADER_SIZE:
            raise ValueError(f"its headers are past the limit of {MAX_HEADER_SIZE // 1024} kB")
        super().set_raw(name, value)


def load_message(file: File, start: int, end: int) -> Message:
    """The message in this range of bytes. Raises ValueError if it is none, or is past the limits."""
    if file.is_compound:
        from nearkin.inputs.formats import outlook

        return outlook.load(file)
    if end - start > (most := max(_FREE_SIZE, _SIZE_RATIO * file.budget.size)):
        raise ValueError(f"it unpacks to more than {most // MB:,} MB; unpack the file first")
    with file.path.open("rb") as stream:
        stream.seek(start)
        data = stream.read(end - start).removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")
    if start:
        data = _SCRUBBED.sub(b"", _HIDDEN_ADDRESS.sub(rb"\1@\2", _ESCAPED_FROM.sub(rb"\1", data), count=1))
    message = message_from_bytes(data, partial(_Part, count(), data.count(b"\n") + 1))
    if not message.keys():
        raise ValueError("it has no mail headers")
    return message
