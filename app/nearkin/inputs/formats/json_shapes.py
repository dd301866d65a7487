"""Where in a JSON document its records are."""

import re
from contextlib import suppress
from typing import IO, Any

import ijson

from nearkin.inputs.columns.names import fields_named, has_text, name_key
from nearkin.inputs.options import InputOptions
from nearkin.inputs.paging import Page, read_page

UNREADABLE = (ijson.JSONError, UnicodeError, ArithmeticError)

_WRAPPER = re.compile(
    "tickets?|issues|documents|docs|articles|posts|items|results?|records|rows|hits|data|value|conversations|requests"
    "|nodes|edges"
)


def is_usual_wrapper(prefix: str) -> bool:
    """Whether an ijson prefix is that of an array under a name such as `tickets` or `results`."""
    *path, _ = prefix.split(".")
    return bool(path) and "metadata" not in path and _WRAPPER.fullmatch(name_key(path[-1])) is not None


def find_records(stream: IO[bytes], options: InputOptions) -> tuple[list[str], list[str]]:
    """The ijson prefixes of the records ("" if the top object is one), and those of other arrays of objects."""
    own: set[str] = set()
    arrays: dict[str, set[str]] = {}
    empty: list[str] = []
    inside = None
    # A fault is left for the pass that reads the records, which can say where it is.
    with suppress(*UNREADABLE):
        for prefix, event, value in ijson.parse(stream):
            if inside is not None:
                if event == "map_key" and len(arrays[inside]) < 500 and prefix.count(".") <= inside.count(".") + 1:
                    arrays[inside].add(f"{prefix}.{value}"[len(inside) + 1 :])
                elif event == "end_map" and prefix == inside:
                    inside = None
            elif event == "start_array" and not prefix:
                return ["item"], []
            elif event == "start_array" and is_usual_wrapper(f"{prefix}.item"):
                empty.append(f"{prefix}.item")
            elif event == "start_map" and prefix.endswith(".item") and len(arrays) < 1000:
                inside = prefix
                arrays.setdefault(prefix, set())
            elif event in ("string", "number") and len(own) < 500:
                own.add(prefix)
            elif event == "end_map" and not prefix:
                break
    fields = fields_named(own, options)
    worded = [prefix for prefix, keys in arrays.items() if has_text(fields_named(keys, options))]
    usual = list(filter(is_usual_wrapper, worded))
    if empty and not arrays and not has_text(fields):
        return empty[:1], []
    if not arrays or (has_text(fields) and ("id" in fields or not usual)):
        return [""], []
    chosen = usual or worded or [max(arrays, key=lambda prefix: len(arrays[prefix]))]
    return chosen, [prefix for prefix in arrays if prefix not in chosen]


def read_pages(stream: IO[bytes], source: str) -> list[Page]:
    """What each top-level object says about paging, outside its arrays."""
    pages = []
    values: dict[str, object] = {}
    arrays = 0
    with suppress(*UNREADABLE):
        for prefix, event, value in ijson.parse(stream, multiple_values=True):
            if event in ("start_array", "end_array"):
                arrays += 1 if event == "start_array" else -1
            elif arrays:
                continue
            elif event in ("string", "number", "boolean", "null") and len(values) < 500:
                values[prefix] = value
            elif event == "end_map" and not prefix:
                pages += filter(None, [read_page(source, values)])
                values = {}
    return pages


def split_object(top: Any, options: InputOptions) -> list[Any]:
    """The records in an object with no array of them: a data frame by columns, records by id, or itself."""
    if not isinstance(top, dict) or not top:
        return [top]
    values = list(top.values())
    if has_text(fields_named(top, options)):
        if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
            return [dict(zip(top, row, strict=True)) for row in zip(*values, strict=True)]
        if all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
            return [{name: column[row] for name, column in top.items()} for row in values[0]]
    elif all(isinstance(value, dict) and has_text(fields_named(value, options)) for value in values):
        return (
            [value if "id" in fields_named(value, options) else {"id": key} | value for key, value in top.items()]
            if len(top) > 1
            else values
        )
    return [top]
