"""Documents as a Python program has them, in mappings or in a table, as the JSON that the API takes."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from nearkin import limits
from nearkin.documents.document import Document, normalize_key
from nearkin.errors import UsageError, invalid, listed

_REQUEST_BYTES = 16 * 2**20


class ArrowStream(Protocol):
    """A pandas, Polars or Arrow table, or anything else that speaks Arrow's C stream interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


type Documents = Iterable[Mapping[str, Any] | BaseModel] | ArrowStream


def as_json(value: object, what: str) -> bytes:
    """Dates, decimals and NumPy's values are spelled as JSON spells them, and NaN becomes null."""
    try:
        return to_json(value, inf_nan_mode="null", fallback=lambda other: other.tolist())
    except PydanticSerializationError as error:
        raise UsageError(f"{what} holds a value that JSON cannot: {str(error)[:200]}.") from None


def request_bodies(documents: Documents) -> list[bytes]:
    """JSON arrays within a request's limits. If there are several, all have been checked, so that none is refused."""
    if isinstance(documents, str | bytes | Mapping):
        raise UsageError("Give a list of documents, or a table. To add one document, put it in a list.")
    rows = _table_rows(documents) if hasattr(documents, "__arrow_c_stream__") else documents
    encoded = [
        as_json(row.model_dump(exclude_unset=True) if isinstance(row, BaseModel) else row, f"documents[{position}]")
        for position, row in enumerate(rows)
    ]
    batches: list[list[bytes]] = [[]]
    size = 0
    for document in encoded:
        if batches[-1] and (len(batches[-1]) == limits.MAX_DOCUMENTS or size + len(document) > _REQUEST_BYTES):
            batches.append([])
            size = 0
        batches[-1].append(document)
        size += len(document)
    for position, document in enumerate(encoded if len(batches) > 1 else ()):
        try:
            Document.model_validate_json(document)
        except ValidationError as error:
            raise invalid(error.errors(), f"documents[{position}]") from None
    return [b"[%s]" % b",".join(batch) for batch in batches]


def _table_rows(table: Any) -> Iterator[dict[str, Any]]:
    """A column that is no field of a document is a metadata key. An empty cell says nothing."""
    names, rows = _cells(table)
    keys = [normalize_key(str(name)) for name in names]
    if len(set(keys)) < len(keys):
        raise UsageError("Two columns of the table have the same name, but for case or spacing. Rename one.")
    if keys and not {"text", "title"} & set(keys):
        raise UsageError(f"The table needs a column named text or title. It has: {listed(map(str, names))}.")
    for row in rows:
        cells = {key: value for key, value in zip(keys, row, strict=True) if not _is_empty(value)}
        document = {field: cells.pop(field) for field in Document.model_fields if field in cells}
        if cells:
            named = {key.removeprefix("metadata."): value for key, value in cells.items()}
            document["metadata"] = named | dict(document.get("metadata", ()))
        yield document


def _is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _cells(table: Any) -> tuple[list[Any], Iterable[tuple[Any, ...]]]:
    if hasattr(table, "itertuples"):
        # Arrow refuses a pandas column of mixed types, such as ids that are numbers and texts.
        frame = table.reset_index() if table.index.name == "id" and "id" not in table else table
        return list(frame.columns), frame.astype(object).where(frame.notna(), None).itertuples(False, None)
    import pyarrow

    arrow = pyarrow.table(table)
    return arrow.column_names, zip(*(column.to_pylist() for column in arrow.columns), strict=True)
