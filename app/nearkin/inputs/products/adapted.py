"""What an adapter returns, and how it reads JSON whose types it cannot count on."""

from typing import Any, NamedTuple

from nearkin.inputs.tables import Record


class Adapted(NamedTuple):
    """`deleted` says that the record only reports its ticket's deletion."""

    record: Record
    deleted: bool = False


def object_at(value: Any, *keys: str) -> Record:
    """The object at this path, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def objects_in(value: Any) -> list[Record]:
    """The objects in a list; none in anything else."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
