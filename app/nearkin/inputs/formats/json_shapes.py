"""Where in a JSON document its records are."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import IO, Any, NamedTuple

import ijson

from nearkin.inputs.columns.names import fields_named, has_text, name_key
from nearkin.inputs.errors import InputError
from nearkin.inputs.limits import MAX_DEPTH, MAX_PATH_LENGTH, MAX_ROW_SIZE, MB
from nearkin.inputs.options import InputOptions
from nearkin.inputs.paging import Page, read_page
from nearkin.inputs.products import adapters, telegram

UNREADABLE = (ijson.JSONError, UnicodeError, ArithmeticError)
"""A pass that only looks at the file leaves these to the one that reads the records, which can say where they are."""

BUFFER = 2**18

_WRAPPER = re.compile(
    "tickets?|issues|documents|docs|articles|posts|items|results?|records|rows|hits|data|value|conversations|requests"
    "|nodes|edges|bugs|topics|incidents"
)
_MOST_KEYS = 500

type Events = Iterator[tuple[str, str, Any]]


class Shape(NamedTuple):
    """Arrays go by their ijson prefix, such as `tickets.item`. The prefix "" is a top-level object."""

    records: list[str]
    others: list[str]
    """Arrays of objects that are not read."""
    root: str = ""
    """The prefix of the objects that wrap the records."""


class _Metered:
    """A stream that refuses to go on if one string or number never ends."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream, self._name = stream, name
        self.pending = 0

    def read(self, size: int) -> bytes:
        if self.pending > MAX_ROW_SIZE:
            raise InputError(f"{self._name}: one value is past the limit of {MAX_ROW_SIZE // MB} MB.")
        self.pending += size
        return self._stream.read(size)


def check_nesting(stream: IO[bytes], name: str) -> None:
    """Refuses what would take gigabytes in the other passes, where ijson makes a dotted path for every value."""
    metered = _Metered(stream, name)
    lengths = [0]
    length = 0
    with suppress(*UNREADABLE):
        for event, value in ijson.basic_parse(metered, multiple_values=True, buf_size=2 * BUFFER):
            metered.pending = 0
            if event == "map_key":
                length = lengths[-1] + len(value)
                if length > MAX_PATH_LENGTH:
                    raise InputError(f"{name}: the keys above one value are past {MAX_PATH_LENGTH:,} characters.")
            elif event in ("start_map", "start_array"):
                lengths.append(length)
                if len(lengths) > MAX_DEPTH:
                    raise InputError(f"{name} is nested more than {MAX_DEPTH} levels deep.")
            elif event in ("end_map", "end_array"):
                length = lengths.pop()


def events(stream: IO[bytes]) -> Events:
    """Each token with its prefix, up to the first fault."""
    with suppress(*UNREADABLE):
        yield from ijson.parse(stream, multiple_values=True, buf_size=BUFFER)


def is_usual_wrapper(prefix: str) -> bool:
    """Whether an ijson prefix is that of an array under a name such as `tickets` or `results`."""
    *path, _ = prefix.split(".")
    return bool(path) and "metadata" not in path and _WRAPPER.fullmatch(name_key(path[-1])) is not None


def find_records(stream: IO[bytes], options: InputOptions) -> Shape:
    """The shape of the document, judged by its first object."""
    tokens = events(stream)
    root = ""
    for token in tokens:
        if token[1] != "start_array":
            root = token[0]
            tokens = chain([token], tokens) if token[1] == "start_map" else iter(())
            break
    own, arrays = _outline(tokens, root)
    fields = fields_named(map(adapters.without_envelope, own), options)
    with_text = [prefix for prefix, keys in arrays.items() if has_text(fields_named(keys, options))]
    usual = list(filter(is_usual_wrapper, with_text))
    if root:
        is_page = usual and not (has_text(fields) or "id" in fields or "." in (options.text_field or ""))
        return Shape(usual, [], root) if is_page else Shape([root], [])
    if chats := [prefix for prefix in telegram.CHAT_LISTS if "messages" in arrays.get(prefix, ())]:
        return Shape([f"{prefix}.messages.item" for prefix in chats], [])
    if not arrays or "post_stream.posts.item" in arrays or (has_text(fields) and ("id" in fields or not usual)):
        return Shape([""], [])
    chosen = usual or with_text or [max(arrays, key=lambda prefix: len(arrays[prefix]))]
    return Shape(chosen, [prefix for prefix, keys in arrays.items() if keys and prefix not in chosen])


def _outline(tokens: Events, root: str) -> tuple[set[str], dict[str, set[str]]]:
    """The paths of one object's own values, and the keys in each of its arrays of objects."""
    own: set[str] = set()
    arrays: dict[str, set[str]] = {}
    inside, previous = None, ""
    for prefix, event, value in tokens:
        if inside is not None:
            if event == "map_key" and len(arrays[inside]) < _MOST_KEYS and prefix.count(".") <= inside.count(".") + 1:
                arrays[inside].add(f"{prefix}.{value}"[len(inside) + 1 :])
            elif event == "end_map" and prefix == inside:
                inside = None
        elif prefix == root:
            if event == "end_map":
                break
        elif event == "start_map" and prefix.endswith(".item") and len(arrays) < 2 * _MOST_KEYS:
            inside = prefix
            arrays.setdefault(prefix, set())
        elif event == "end_array" and previous == "start_array" and is_usual_wrapper(f"{prefix}.item"):
            arrays.setdefault(f"{prefix}.item", set())
        elif event in ("string", "number") and len(own) < _MOST_KEYS:
            own.add(prefix.removeprefix(f"{root}."))
        previous = event
    return own, arrays


def read_pages(stream: IO[bytes], source: str, root: str) -> list[Page]:
    """What each object at the prefix `root` says about paging, outside its arrays."""
    pages: list[Page] = []
    values: dict[str, object] = {}
    arrays = 0
    for prefix, event, value in events(stream):
        if len(prefix) <= len(root):
            if event == "end_map":
                pages += filter(None, [read_page(source, values)])
                values = {}
        elif event in ("start_array", "end_array"):
            arrays += 1 if event == "start_array" else -1
        elif not arrays and event in ("string", "number", "boolean", "null") and len(values) < _MOST_KEYS:
            values[prefix.removeprefix(f"{root}.")] = value
    return pages


def split_object(top: Any, options: InputOptions) -> Iterator[Any]:
    """The records in an object with no array of them: a data frame by columns, records by id, or itself."""
    if not isinstance(top, dict) or not top or adapters.knows(top):
        return iter([top])
    values = list(top.values())
    if has_text(fields_named(top, options)):
        if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
            return (dict(zip(top, row, strict=True)) for row in zip(*values, strict=True))
        if all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
            return ({name: column[row] for name, column in top.items()} for row in values[0])
    elif all(isinstance(value, dict) and has_text(fields_named(value, options)) for value in values):
        if len(top) == 1:
            return iter(values)
        return (value if "id" in fields_named(value, options) else {"id": key} | value for key, value in top.items())
    return iter([top])
