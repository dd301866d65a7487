"""An even sample of a collection's metadata, at a cost that does not grow with the collection."""

from collections.abc import Iterator

from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.schema import key_of

_RUN = 50
_SELECT = "SELECT key, metadata FROM documents WHERE key >= ? AND key <= ? ORDER BY key LIMIT ?"


def metadata(database: Database, collection: Collection, count: int) -> Iterator[str]:
    """The metadata, as JSON, of every document, or of about `count` if there are more. None comes twice.

    The sample is short runs spread over the order of writing, so a file that was sorted by a key shows all its parts.
    """
    start, last = key_of(collection.id, 0), key_of(collection.id, collection.change)
    for runs_left in range(-(-count // _RUN), 0, -1):
        rows = database.rows(_SELECT, (start, last, _RUN))
        yield from (row[1] for row in rows)
        if len(rows) < _RUN:
            return
        # The step is worked out afresh each time, since replaced and deleted documents leave gaps in the keys.
        step = (last - rows[0][0]) // runs_left if collection.documents > count else 0
        start = max(rows[-1][0] + 1, rows[0][0] + step)
