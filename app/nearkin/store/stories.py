"""Which story or incident each document was first shown in. Both are known by numbers."""

from collections.abc import Mapping, Sequence

from nearkin.store.database import Database
from nearkin.store.statements import chunks, execute_each, marks

_BATCH = 5000


def recorded(database: Database, collection_id: int, members: Sequence[int]) -> dict[int, int]:
    """The story of each of the members that has one."""
    sql = "SELECT member, story FROM story_members WHERE collection_id = ? AND member IN ({})"
    parts = (database.rows(sql.format(marks(part)), (collection_id, *part)) for part in chunks(sorted(members)))
    return {member: story for rows in parts for member, story in rows}


def record(database: Database, collection_id: int, stories: Mapping[int, int]) -> None:
    """A member that has a story already keeps it."""
    sql = "INSERT INTO story_members (collection_id, member, story) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    # In one order, so that two workers cannot deadlock; in batches, so that other writers get their turn.
    for batch in chunks([(collection_id, *pair) for pair in sorted(stories.items())], _BATCH):
        with database.write() as connection:
            execute_each(connection, sql, batch)
