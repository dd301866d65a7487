"""JSON Lines, and JSON arrays of records, bare or inside a wrapper object."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, cast

import ijson
import orjson

from nearkin.documents.document import MAX_METADATA_DEPTH
from nearkin.inputs.columns.names import fields_named, has_text
from nearkin.inputs.decoding import open_text
from nearkin.inputs.errors import InputError, listed
from nearkin.inputs.formats.json_shapes import UNREADABLE, find_records, is_usual_wrapper, read_pages, split_object
from nearkin.inputs.formats.nested import flatten
from nearkin.inputs.options import InputOptions
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import MAX_ROW_SIZE, Table, record_blocks

Records = Iterator[tuple[int | str, dict[str, Any], int]]

LINE_SUFFIXES = (".jsonl", ".ndjson")

_NOT_A_NUMBER = "it holds NaN or Infinity, which JSON does not allow; use null"
_NOT_UTF8 = "it is not UTF-8, as JSON must be; name its encoding with --encoding"
_PROBE = 2**20
_SCALARS = frozenset((str, int, bool, type(None)))
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_LONE_SURROGATE = re.compile(rb"(?<!\\)(?:\\\\)*(?:\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(\\u[dD][89a-fA-F]\w\w))")


def json_table(file: File, encoding: str, options: InputOptions) -> Table:
    """The file's records as a table."""
    reading = Reading(file.name, "JSON Lines", encoding, "line", skip_bad_rows=options.skip_bad_rows)
    table = Table(reading, typed=True, replaces=True)
    if _is_lines(file, encoding, options):
        records = _lines(file, table)
    else:
        reading.form, reading.unit = "JSON", "item"
        records = _items(file, table, options)
    table.blocks = record_blocks(table, records)
    return table


class _Utf8Stream(io.RawIOBase):
    """A text file as a stream of UTF-8."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._text.read(len(buffer) // 4).encode(errors="surrogatepass")
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def _utf8(file: File, encoding: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file's contents in UTF-8 with line feeds, and the underlying file, whose position tells the progress."""
    head = file.head(2**16)
    if codecs.lookup(encoding).name == "utf-8" and (b"\n" in head or b"\r" not in head):
        with file.path.open("rb", buffering=2**20) as raw:
            raw.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
            yield raw, raw
    else:
        with open_text(file.path, encoding) as text:
            yield io.BufferedReader(_Utf8Stream(text), 2**20), cast(IO[bytes], text.buffer)


def _is_lines(file: File, encoding: str, options: InputOptions) -> bool:
    with _utf8(file, encoding) as (stream, _):
        lines = (line.strip() for line in iter(partial(stream.readline, _PROBE), b"") if line.strip())
        first = next(lines, b"")
        if first.startswith(b"[") or first == b"{":
            return False
        if len(first) > _PROBE // 2:
            # It may be a whole export on one line. The array reader streams that, and takes a record a line too.
            return file.suffix in LINE_SUFFIXES
        second = next(lines, b"")
    try:
        record = orjson.loads(first)
    except orjson.JSONDecodeError:
        whole_lines = second.startswith(b"{") and second.endswith(b"}") and not first.endswith((b"[", b","))
        return whole_lines or file.suffix in LINE_SUFFIXES
    if not isinstance(record, dict) or (second and has_text(fields_named(record, options))):
        return True
    prefixes = find_records(io.BytesIO(first), options)[0]
    if second:
        return not all(map(is_usual_wrapper, prefixes))
    return prefixes == [""] and (file.suffix in LINE_SUFFIXES or split_object(record, options) == [record])


def _lines(file: File, table: Table) -> Records:
    reading, size = table.reading, max(file.path.stat().st_size, 1)
    with _utf8(file, reading.encoding or "utf-8") as (stream, raw):
        for number, line in enumerate(iter(partial(stream.readline, MAX_ROW_SIZE + 1), b""), 1):
            if len(line) > MAX_ROW_SIZE:
                raise InputError(f"{file.name}, line {number}: it is past the limit of {MAX_ROW_SIZE // 2**20} MB.")
            if number % 256 == 0:
                table.done = raw.tell() / size
            try:
                record = orjson.loads(line)
                if type(record) is not dict or not _SCALARS.issuperset(map(type, record.values())):
                    # orjson reads an integer past 64 bits as a float.
                    record = _flat(json.loads(line) if _has_huge_float(record) else record)
            except orjson.JSONDecodeError as error:
                if not line.isspace():
                    reading.reject(number, _line_fault(line, error))
            except (ValueError, RecursionError) as error:
                reading.reject(number, str(error))
            else:
                yield number, record, len(line)


def _has_huge_float(value: Any, depth: int = 0) -> bool:
    if isinstance(value, dict | list) and depth <= MAX_METADATA_DEPTH:
        items = value.values() if isinstance(value, dict) else value
        return any(_has_huge_float(item, depth + 1) for item in items if type(item) not in _SCALARS)
    return isinstance(value, float) and abs(value) >= 2**63


def _flat(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise ValueError('it is not a JSON object such as {"text": "…"}')
    return flatten(record)


def _line_fault(line: bytes, error: orjson.JSONDecodeError) -> str:
    try:
        text = line.decode()
    except UnicodeDecodeError as fault:
        if fault.end < len(line):
            return _NOT_UTF8
        text = ""
    if re.match(r"-?(?:NaN|Infinity)", text[max(error.pos, 0) :]):
        return _NOT_A_NUMBER
    if "surrogate" in error.msg and text:
        return "it holds half of a surrogate pair, which is not valid Unicode"
    if not line.endswith(b"\n") and not line.rstrip().endswith(b"}"):
        return "it is not valid JSON: it ends early, so the file may be truncated"
    return f"it is not valid JSON ({error.msg}, at character {error.pos + 1})"


class _CheckedStream:
    """A stream that counts the bytes read since the last record, and notices lone surrogates, which ijson hides."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream, self._name, self._line = stream, name, 1
        self._rest = b""
        self.size = 0

    def read(self, size: int) -> bytes:
        data = self._stream.read(size)
        unchecked, self._rest = self._rest + data, b""
        if size and len(data) == size:
            # An escape may run on into the next read, and none holds a space or a comma.
            cut = max(unchecked.rfind(b" "), unchecked.rfind(b","), 0)
            unchecked, self._rest = unchecked[:cut], unchecked[cut:]
        if _SURROGATE.search(unchecked) and any(found[1] for found in _LONE_SURROGATE.finditer(unchecked)):
            raise UnicodeError("it, or one soon after it, holds half of a surrogate pair")
        self._line += data.count(b"\n")
        self.size += len(data)
        if self.size > MAX_ROW_SIZE:
            raise InputError(
                f"{self._name}, line {self._line}: one record is past the limit of {MAX_ROW_SIZE // 2**20} MB. "
                "Export the records as an array or as JSON Lines."
            )
        return data


def _items(file: File, table: Table, options: InputOptions) -> Records:
    reading, encoding, size = table.reading, table.reading.encoding or "utf-8", max(file.path.stat().st_size, 1)
    with _utf8(file, encoding) as (stream, _):
        prefixes, others = find_records(stream, options)
    if prefixes not in ([""], ["item"]):
        table.wrapper = prefixes[0].removesuffix(".item")
        with _utf8(file, encoding) as (stream, _):
            table.pages = read_pages(stream, file.name)
        reading.notes.append(f"The records are those under {listed(p.removesuffix('.item') for p in prefixes)}.")
    if others:
        reading.notes.append(f"Not read: the lists under {listed(p.removesuffix('.item') for p in others)}.")
    number = 0
    for prefix in prefixes:
        with _utf8(file, encoding) as (stream, raw):
            checked = _CheckedStream(stream, file.name)
            items = ijson.items(checked, prefix, multiple_values=True)
            try:
                for item in items if prefix else (item for top in items for item in split_object(top, options)):
                    number += 1
                    length, checked.size, table.done = checked.size, 0, raw.tell() / size
                    try:
                        record = _flat(item)
                    except ValueError as error:
                        reading.reject(number, str(error))
                    else:
                        yield number, record, length
            except UNREADABLE as error:
                reading.reject(number + 1, f"{_item_fault(error)}; nothing after it can be read")
                return


def _item_fault(error: Exception) -> str:
    message = error.args[0] if error.args else ""
    message = message.decode(errors="replace") if isinstance(message, bytes) else str(error)
    if "premature EOF" in message:
        return "the JSON ends early, so the file may be truncated"
    if "UTF8" in message:
        return _NOT_UTF8
    first, near, *_ = [*message.splitlines(), "", ""]
    if re.search(r"[:,\[]\s*-?(?:NaN|Infinity)", near):
        return _NOT_A_NUMBER
    return f"it is not valid JSON ({first.rstrip('.')}{f', near {near.strip()}' if near.strip() else ''})"
