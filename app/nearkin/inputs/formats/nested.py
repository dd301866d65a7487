"""Nested records, as APIs and Parquet give them, laid out flat under dotted names."""

import math
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from nearkin.documents.document import MAX_METADATA_DEPTH, normalize_key
from nearkin.inputs.limits import MAX_PATH_LENGTH, MAX_ROW_VALUES
from nearkin.inputs.tables import METADATA_COLUMN

_INLINE_NODES = ("text", "mention", "emoji", "inlineCard", "status", "date")


def flatten(record: dict[str, Any]) -> dict[str, Any]:
    """`{"user": {"id": 1}, "tags": [{"name": "a"}]}` as `{"user.id": 1, "tags.name": ["a"]}`.

    A document's own metadata object stays whole. Raises ValueError for a record that is past the limits.
    """
    flat: dict[str, Any] = {}
    room = [MAX_ROW_VALUES]
    for key, value in record.items():
        if isinstance(value, dict) and normalize_key(key) == METADATA_COLUMN:
            flat[key] = as_json(value)
        else:
            _flatten_into(flat, key, value, 1, room)
    return flat


def _flatten_into(flat: dict[str, Any], name: str, value: Any, depth: int, room: list[int]) -> None:
    """`room` counts down the values that the record may still have."""
    _check(depth)
    if isinstance(value, dict):
        if len(name) > MAX_PATH_LENGTH:
            raise ValueError(f"the keys above one value are past {MAX_PATH_LENGTH:,} characters")
        _take(room, len(value) * (1 + len(name) // 64))
        if value.get("type") == "doc" and "content" in value:
            flat[name] = _rich_text(value, depth).strip()
            return
        for key, item in value.items():
            # MongoDB wraps typed values, as in {"$oid": "…"}.
            _flatten_into(
                flat, name if len(value) == 1 and key.startswith("$") else f"{name}.{key}", item, depth + 1, room
            )
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        items: list[dict[str, Any]] = [{} for _ in value]
        for item, part in zip(items, value, strict=True):
            _flatten_into(item, name, part, depth + 1, room)
        keys = dict.fromkeys(key for item in items for key in item)
        _take(room, len(keys) * len(items))
        for key in keys:
            # Gaps stay as nulls, so that the lists of one array's keys still line up.
            values = [item.get(key) for item in items]
            flat[key] = values if any(item is not None for item in values) else None
    else:
        value = as_json(value, depth)
        flat[name] = value if flat.get(name) is None else [flat[name], value]


def _take(room: list[int], count: int) -> None:
    room[0] -= count
    if room[0] < 0:
        raise ValueError(f"it has more than {MAX_ROW_VALUES:,} values, counting the keys that a list's objects lack")


def _rich_text(node: Any, depth: int) -> str:
    """The words of an Atlassian document, which is how Jira's API gives descriptions and comments."""
    _check(depth // 2)
    if not isinstance(node, dict):
        return ""
    attributes = node["attrs"] if isinstance(node.get("attrs"), dict) else {}
    children = node["content"] if isinstance(node.get("content"), list) else []
    text = str(node.get("text") or attributes.get("text") or attributes.get("url") or "")
    text += "".join(_rich_text(child, depth + 1) for child in children)
    return text if node.get("type") in _INLINE_NODES or text.endswith("\n") else f"{text}\n"


def as_json(value: Any, depth: int = 0) -> Any:
    """The value in JSON's types. NaN, which data frames use for a missing value, is None."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    _check(depth)
    if isinstance(value, dict):
        return {str(key): as_json(item, depth + 1) for key, item in value.items()}
    return [as_json(item, depth + 1) for item in value] if isinstance(value, list | tuple) else str(value)


def _check(depth: int) -> None:
    if depth > MAX_METADATA_DEPTH:
        raise ValueError(f"it is nested more than {MAX_METADATA_DEPTH} levels deep")
