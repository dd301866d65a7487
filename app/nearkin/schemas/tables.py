"""Results as tables."""

from typing import TYPE_CHECKING, Any, get_args, get_origin

import orjson
from pydantic import BaseModel

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


class Tabular(BaseModel):
    # A result whose first list holds models, each of which is a row. A docstring here would show in OpenAPI.

    def to_arrow(self) -> pyarrow.Table:
        """One row for each item. An object's keys become columns of their own, such as `metadata.queue`."""
        import pyarrow

        name, field = next(each for each in type(self).model_fields.items() if get_origin(each[1].annotation) is list)
        rows = [_flat(item.model_dump(exclude_unset=True)) for item in getattr(self, name)]
        keys = dict.fromkeys(key for row in rows for key in row) or get_args(field.annotation)[0].model_fields
        return pyarrow.table({key: _column([row.get(key) for row in rows]) for key in keys})

    def to_pandas(self) -> pandas.DataFrame:
        return self.to_arrow().to_pandas()

    def to_polars(self) -> polars.DataFrame:
        import polars

        return polars.DataFrame(self.to_arrow())

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self.to_arrow().__arrow_c_stream__(requested_schema)


def _flat(item: dict[str, Any]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for key, value in item.items():
        row |= {f"{key}.{name}": part for name, part in value.items()} if isinstance(value, dict) else {key: value}
    return row


def _column(values: list[Any]) -> pyarrow.Array:
    """A column of mixed types is given as text."""
    import pyarrow

    try:
        return pyarrow.array(values)
    except pyarrow.ArrowException, OverflowError:
        return pyarrow.array([each if isinstance(each, str | None) else orjson.dumps(each).decode() for each in values])
