"""The body of a `similar` request."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

from app import limits
from app.documents import MAX_TEXT_LENGTH, clean_id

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
"""Checked by `app.search.filters`, which knows the collection's keys."""


def _given_id(value: object) -> str | None:
    if isinstance(value, str) and not value.strip():
        raise ValueError("the id is blank")
    return clean_id(value)


DocumentId = Annotated[str, BeforeValidator(_given_id, json_schema_input_type=str | float)]


class SimilarRequest(BaseModel):
    """Give `text` and/or `title`, or else `id`."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    text: str | None = Field(None, max_length=MAX_TEXT_LENGTH, description="The text to match.")
    title: str | None = Field(None, max_length=MAX_TEXT_LENGTH, description="Its title or subject.")
    id: DocumentId | None = Field(None, description="A stored document to match, which is left out of its own hits.")
    k: int = Field(10, ge=0, le=limits.MAX_K, description="Most hits; 0 asks for the cluster alone.")
    filter: Filter = None
    exclude_ids: tuple[DocumentId, ...] = Field(
        (), max_length=limits.MAX_DOCUMENTS, description="Documents to leave out."
    )
    min_score: float | None = Field(None, ge=-1, le=1, description="Leave out hits that score less.")
    min_confidence: float | None = Field(None, ge=0, le=1, description="Give no hits if `confidence` is less.")
    exact: bool = Field(False, description="Rank every document with scikit-learn, as `nearkin verify` does. Slow.")
    explain: bool = Field(False, description="Say why each hit matched, and mark its snippet.")
    collapse: bool = Field(False, description="Fold near-identical hits into one, with a count.")

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        has_words = bool((self.text and not self.text.isspace()) or (self.title and not self.title.isspace()))
        if has_words and self.id is not None:
            raise ValueError("give a text or a title, or else an id, but not both")
        if not has_words and self.id is None:
            raise ValueError("the query is empty; give a text, a title or an id")
        return self
