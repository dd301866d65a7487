"""The record of builds. One goes from `building` to `ready` to `discarded`, and its row outlasts its folder."""

import secrets
import time
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, insert, update

from nearkin.store import schema
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.statements import chunks, execute, marks
from nearkin_engine.engines import QDRANT

_table = schema.builds


class BuildRow(NamedTuple):
    """`options` are those that were asked for, as JSON. `damage` says why it last failed to load."""

    id: str
    collection_id: int
    state: str
    change: int
    options: str
    timezone: str
    manifest: str | None
    damage: str | None
    created_at: float

    @property
    def facts(self) -> dict[str, Any]:
        """The manifest of a ready build."""
        return dict(orjson.loads(self.manifest or "{}"))

    @property
    def in_qdrant(self) -> bool:
        return bool(orjson.loads(self.options).get("ann") == QDRANT)


_SELECT = f"SELECT {', '.join(BuildRow._fields)} FROM builds"


def begin(connection: Connection, collection: Collection, options: dict[str, Any]) -> BuildRow:
    now = time.time()
    build_id = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime(now))}-{secrets.token_hex(4)}"
    asked = orjson.dumps(options).decode()
    row = BuildRow(build_id, collection.id, "building", collection.change, asked, collection.timezone, None, None, now)
    connection.execute(insert(_table).values(row._asdict()))
    return row


def amend(connection: Connection, build_id: str, **values: Any) -> None:
    connection.execute(update(_table).where(_table.c.id == build_id).values(values))


def ready(database: Database, collection_id: int) -> list[BuildRow]:
    """The builds that can be activated, newest first."""
    sql = f"{_SELECT} WHERE collection_id = ? AND state = 'ready' ORDER BY created_at DESC"
    return [BuildRow._make(row) for row in database.rows(sql, (collection_id,))]


def from_active(database: Database, collection: Collection) -> list[BuildRow]:
    """The active build, then the ones before it."""
    rows = ready(database, collection.id)
    return next((rows[at:] for at, row in enumerate(rows) if row.id == collection.build_id), [])


def note_damage(database: Database, build_id: str, damage: str | None) -> None:
    with database.write() as connection:
        amend(connection, build_id, damage=damage)


def discard_old(connection: Connection, collection_id: int, keep: int) -> None:
    """Discard all but the newest `keep` sound builds. The caller has just activated the newest."""
    sql = "SELECT id, damage FROM builds WHERE collection_id = ? AND state = 'ready' ORDER BY created_at DESC"
    rows = execute(connection, sql, (collection_id,)).all()
    kept = [build_id for build_id, damage in rows if damage is None][:keep]
    for part in chunks([build_id for build_id, _ in rows if build_id not in kept]):
        execute(connection, f"UPDATE builds SET state = 'discarded' WHERE id IN ({marks(part)})", part)


def discarded(database: Database) -> list[BuildRow]:
    return [BuildRow._make(row) for row in database.rows(f"{_SELECT} WHERE state = 'discarded'")]


def wanted(database: Database) -> set[str]:
    """The ids of the builds that are ready or being made."""
    return {build_id for (build_id,) in database.rows("SELECT id FROM builds WHERE state <> 'discarded'")}


def forget(database: Database, build_id: str) -> None:
    with database.write() as connection:
        execute(connection, "DELETE FROM builds WHERE id = ?", (build_id,))
