"""The fields that a collection's imports have had. Their names are kept as digests, which erasure need not clear."""

from collections.abc import Iterable
from functools import cache

from sqlalchemy import Connection

from nearkin.documents.history import digest
from nearkin.documents.writes import WasImported
from nearkin.store import schema
from nearkin.store.statements import execute, insert_rows, look_up


def note(connection: Connection, collection_id: int, names: Iterable[str]) -> None:
    digests = {digest(name) for name in names}
    known = look_up(connection, "SELECT name_digest FROM imported_fields", collection_id, "name_digest", [*digests])
    new = digests - {each for (each,) in known}
    insert_rows(connection, schema.imported_fields, [(collection_id, each) for each in new])


def checker(connection: Connection, collection_id: int) -> WasImported:
    """A test of one field's name, for use within the connection's transaction."""

    @cache
    def was_imported(name: str) -> bool:
        sql = "SELECT 1 FROM imported_fields WHERE collection_id = ? AND name_digest = ?"
        return execute(connection, sql, (collection_id, digest(name))).first() is not None

    return was_imported
