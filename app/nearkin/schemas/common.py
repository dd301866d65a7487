"""The parts that several requests and results share."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema

from nearkin.documents.document import clean_id

_VALUE = {"type": ["string", "number", "boolean"]}


_VALUES = {"anyOf": [_VALUE, {"type": "array", "items": _VALUE}]}


_OPERATORS = {
    "type": "object",
    "minProperties": 1,
    "additionalProperties": False,
    "properties": {
        "not": _VALUES,
        "exists": {"type": "boolean"},
        **{name: {"type": ["string", "number"]} for name in ("gt", "gte", "lt", "lte")},
    },
}


Filter = Annotated[
    dict[str, Annotated[Any, WithJsonSchema({"anyOf": [*_VALUES["anyOf"], _OPERATORS]})]] | None,
    Field(
        description="Conditions that must all hold. A key is `date`, `cluster`, `answer` or a metadata key, and "
        "takes a value, a list (any of), or an object of `not`, `exists`, `gt`, `gte`, `lt`, `lte`."
    ),
]
"""Checked by `nearkin.documents.filters`, which knows the collection's keys."""


def _given_id(value: object) -> str | None:
    if isinstance(value, str) and not value.strip():
        raise ValueError("the id is blank")
    return clean_id(value)


DocumentId = Annotated[str, BeforeValidator(_given_id, json_schema_input_type=str | float)]


class Problem(BaseModel):
    """An error, as RFC 9457 lays it out."""

    type: str
    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="The cause and the remedy.")
