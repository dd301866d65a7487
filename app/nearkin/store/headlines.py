"""One line that stands for a document."""

from collections.abc import Sequence

from nearkin.store.database import Database
from nearkin.store.statements import look_up


def read(database: Database, collection_id: int, ids: Sequence[str], length: int) -> dict[str, str]:
    """For those of the documents that exist, the first `length` characters of the title, or else of the text."""
    select = f"SELECT id, substr(coalesce(nullif(title, ''), text), 1, {length:d}) FROM documents"
    with database.read() as connection:
        return dict(map(tuple, look_up(connection, select, collection_id, "id", ids)))
