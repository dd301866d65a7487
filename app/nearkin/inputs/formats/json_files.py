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
from nearkin.inputs.decoding import UNICODE, detect, open_text
from nearkin.inputs.errors import InputError, listed
from nearkin.inputs.formats import json_shapes
from nearkin.inputs.formats.json_shapes import BUFFER, UNREADABLE, Shape
from nearkin.inputs.formats.nested import flatten
from nearkin.inputs.limits import MAX_ROW_SIZE, MAX_ROW_VALUES, MB
from nearkin.inputs.options import InputOptions
from nearkin.inputs.products import adapters, telegram
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import Record, Records, Table, record_blocks

_LINE_SUFFIXES = (".jsonl", ".ndjson")
_TOO_LARGE = f"past the limit of {MAX_ROW_SIZE // MB} MB, or has millions of values"
_NOT_A_NUMBER = "it holds NaN or Infinity, which JSON does not allow; use null"
_NOT_UTF8 = "it is not UTF-8, as JSON must be; name its encoding with --encoding"
_PROBE = 2**20
_SCALARS = frozenset((str, int, bool, type(None)))
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_LONE_SURROGATE = re.compile(rb"(?<!\\)(?:\\\\)*(?:\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(\\u[dD][89a-fA-F]\w\w))")


def read(file: File, options: InputOptions) -> Iterator[Table]:
    """The file's records as a table."""
    # JSON is always Unicode, and taking a damaged file for some code page would garble all of it.
    encoding = options.encoding or detect(file.head(4096), UNICODE) or "utf-8"
    reading = Reading(file.name, "JSON Lines", encoding, "line", skip_bad_rows=options.skip_bad_rows)
    table = Table(reading, typed=True, replaces=True)
    if _is_lines(file, encoding, options):
        records = _lines(file, table)
    else:
        reading.form, reading.unit = "JSON", "item"
        records = _items(file, table, options)
    table.blocks = record_blocks(table, records)
    yield table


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
            return file.suffix in _LINE_SUFFIXES
        second = next(lines, b"")
    try:
        record = orjson.loads(first)
    except orjson.JSONDecodeError:
        whole_lines = second.startswith(b"{") and second.endswith(b"}") and not first.endswith((b"[", b","))
        return whole_lines or file.suffix in _LINE_SUFFIXES
    if not isinstance(record, dict) or (second and has_text(fields_named(record, options))):
        return True
    try:
        json_shapes.check_nesting(io.BytesIO(first), file.name)
    except InputError:
        return True
    prefixes = json_shapes.find_records(io.BytesIO(first), options).records
    if second:
        return not all(map(json_shapes.is_usual_wrapper, prefixes))
    return prefixes == [""] and (
        file.suffix in _LINE_SUFFIXES or next(json_shapes.split_object(record, options), None) is record
    )


def _weight(data: bytes) -> int:
    """About how many values a piece of JSON holds. A number or a string takes a fifth of an object's memory."""
    return data.count(b"{") + data.count(b"[") + data.count(b",") // 5


def _lines(file: File, table: Table) -> Records:
    reading, size = table.reading, max(file.path.stat().st_size, 1)
    with _utf8(file, reading.encoding or "utf-8") as (stream, raw):
        for number, line in enumerate(iter(partial(stream.readline, MAX_ROW_SIZE + 1), b""), 1):
            if len(line) > MB and (len(line) > MAX_ROW_SIZE or _weight(line) > MAX_ROW_VALUES):
                raise InputError(f"{file.name}, line {number}: it is {_TOO_LARGE}.")
            if number % 256 == 0:
                table.done = raw.tell() / size
            try:
                record = orjson.loads(line)
                if type(record) is not dict or not _SCALARS.issuperset(map(type, record.values())):
                    # orjson reads an integer past 64 bits as a float.
                    record = _flat(json.loads(line) if _has_huge_float(record) else record, table, number)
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


def _flat(record: Any, table: Table, number: int) -> Record:
    if not isinstance(record, dict):
        raise ValueError('it is not a JSON object such as {"text": "…"}')
    if adapted := adapters.adapt(record):
        record, table.replaces = adapted.record, False
        if adapted.deleted:
            table.deleted.add(number)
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
        self._size = self._weight = 0

    def end_record(self) -> int:
        """Starts the count again, and returns the bytes that were read for the record."""
        size, self._size, self._weight = self._size, 0, 0
        return size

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
        self._size += len(data)
        self._weight += _weight(data)
        if self._size > MAX_ROW_SIZE or self._weight > MAX_ROW_VALUES:
            raise InputError(
                f"{self._name}, line {self._line}: one record is {_TOO_LARGE}. "
                "Export the records as an array or as JSON Lines."
            )
        return data


def _items(file: File, table: Table, options: InputOptions) -> Records:
    reading, size = table.reading, max(file.path.stat().st_size, 1)
    opened = partial(_utf8, file, reading.encoding or "utf-8")
    number = 0
    for prefix in _survey(file, table, options).records:
        with opened() as (stream, raw), opened() as (second_stream, _):
            checked = _CheckedStream(stream, file.name)
            items = ijson.items(checked, prefix, multiple_values=True, buf_size=BUFFER)
            if not prefix:
                items = (item for top in items for item in json_shapes.split_object(top, options))
            elif prefix.removesuffix(".messages.item") in telegram.CHAT_LISTS:
                chats = telegram.chat_of_each_message(json_shapes.events(second_stream), prefix)
                items = map(telegram.in_chat, items, chats, strict=False)
            try:
                for item in items:
                    number += 1
                    length, table.done = checked.end_record(), raw.tell() / size
                    try:
                        record = _flat(item, table, number)
                    except ValueError as error:
                        reading.reject(number, str(error))
                    else:
                        yield number, record, length
            except UNREADABLE as error:
                reading.reject(number + 1, f"{_item_fault(error)}; nothing after it can be read")
                return


def _survey(file: File, table: Table, options: InputOptions) -> Shape:
    """Finds the records, and puts what the file says around them into the table."""
    notes = table.reading.notes
    opened = partial(_utf8, file, table.reading.encoding or "utf-8")
    with opened() as (stream, _):
        json_shapes.check_nesting(stream, file.name)
    with opened() as (stream, _):
        shape = json_shapes.find_records(stream, options)
    if set(shape.records[0].split(".")) - {"", "item"}:
        names = [prefix.removeprefix("item.").removesuffix(".item") for prefix in shape.records]
        table.wrapper = names[0]
        notes.append(f"The records are those under {listed(names)}.")
        with opened() as (stream, _):
            table.pages = json_shapes.read_pages(stream, file.name, shape.root)
    if shape.others:
        notes.append(f"Not read: the lists under {listed(prefix.removesuffix('.item') for prefix in shape.others)}.")
    return shape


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
