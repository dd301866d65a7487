"""Refusing a table that was cut short inside its last cell, which the file alone does not show."""

from nearkin.documents.history import digest_of, flatten
from nearkin.importing.rows import placed
from nearkin.inputs.errors import InputError
from nearkin.inputs.staging import Incoming, Staged, Unterminated
from nearkin.store import changes, documents
from nearkin.store.database import Connection, Database

_IDENTITY = ("title", "text", "date")
"""The fields that a derived id is made from."""


def check(database: Database, collection_id: int, staged: Staged) -> None:
    """Raise if a cell with no end is only the start of the value that is stored for it."""
    if not staged.unterminated:
        return
    wanted = {cell.id for cell in staged.unterminated}
    last_rows = [row for batch in staged.batches() for row in batch if row.document.id in wanted]
    with database.read() as connection:
        for cell in staged.unterminated:
            rows, _ = placed(connection, collection_id, [row for row in last_rows if row.document.id == cell.id])
            for row in rows:
                if cell.field == "id" or (row.derived_id and cell.field in _IDENTITY):
                    is_cut = _continues_a_missing_document(connection, collection_id, staged, cell, row)
                else:
                    is_cut = _starts_the_stored_value(connection, collection_id, cell.field, row)
                if is_cut:
                    raise InputError(
                        f"{cell.where}: the file ends inside the last cell, which is only the start of the stored "
                        f"{cell.field}, so the file looks cut short. Nothing was stored. Export it again or, if the "
                        "shorter value is meant, end the file with a line break."
                    )


def _starts_the_stored_value(connection: Connection, collection_id: int, field: str, row: Incoming) -> bool:
    stored = changes.versions(connection, collection_id, [row.document.id])
    if not stored:
        return False
    old, history = changes.with_histories(connection, collection_id, stored)[row.document.id]
    before, given = flatten(old), flatten(row.document)
    if digest_of(given, field) in history.written.get(field, ()):
        return False
    # An empty cell clears neither an answer nor what was written over HTTP.
    if field not in given and (field == "answer" or field in history.written):
        return False
    whole, part = _spelled(before.get(field), field), _spelled(given.get(field), field)
    return whole != part and whole.startswith(part)


def _continues_a_missing_document(
    connection: Connection, collection_id: int, staged: Staged, cell: Unterminated, row: Incoming
) -> bool:
    """The cut has changed the id, so the stored document is one that the files lack and that is otherwise the same."""
    fields = row.document._asdict()
    if cell.field != "id" and changes.versions(connection, collection_id, [row.document.id]):
        return False
    start = cell.value.strip() if cell.field == "id" else _spelled(fields[cell.field], cell.field)
    same = {name: fields[name] for name in _IDENTITY if name != cell.field}
    longer = documents.continuing(connection, collection_id, cell.field, start, same)
    return len(staged.has(longer)) < len(longer)


def _spelled(value: object, field: str) -> str:
    """A value as text that a cut in its cell shortens at the end."""
    if isinstance(value, list):
        return "\0".join(map(str, value))
    text = "" if value is None else str(value)
    return text.removesuffix("Z").removesuffix(":00") if field == "date" else text
