"""ServiceNow's Table API."""

from typing import Any

from nearkin.inputs.products.adapted import Adapted, object_at
from nearkin.inputs.tables import Record


def from_json(body: Record) -> Adapted | None:
    """One record under `result`, or one whose fields each have a `value` and a `display_value`."""
    record = object_at(body, "result") if len(body) == 1 else {}
    if "value" in object_at(record or body, "number"):
        return Adapted({key: _shown(key, value) for key, value in (record or body).items()})
    return Adapted(record) if record.keys() & {"number", "sys_id"} else None


def _shown(key: str, field: Any) -> Any:
    """A time's `value` is in UTC, whereas its `display_value` follows the user's zone and locale."""
    if not isinstance(field, dict):
        return field
    is_time = key.endswith(("_at", "_on", "_date"))
    return field.get("value") if is_time else field.get("display_value", field.get("value"))
