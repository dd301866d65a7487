"""The record of builds. One goes from `building` to `ready` to `discarded`, and its row outlasts its folder."""

import secrets
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, insert, update

from nearkin.store import schema
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.statements import chunks, execute, marks
from nearkin_engine.builds.format import FORMAT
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
        """The manifest of a ready build, with `replaces` and `during_pause` from its activation."""
        return dict(orjson.loads(self.manifest or "{}"))

    @property
    def outdated(self) -> bool:
        return bool(self.facts.get("format", FORMAT) != FORMAT)

    @property
    def during_pause(self) -> bool:
        """Whether it only indexed changes under the model that a rollback had restored."""
        return bool(self.facts.get("during_pause"))

    @property
    def trained_at(self) -> int:
        """The last change that its model was trained on."""
        return int(self.facts.get("training", {}).get("change", 0))

    def with_facts(self, **facts: Any) -> BuildRow:
        return self._replace(manifest=orjson.dumps(self.facts | facts).decode())

    @property
    def in_qdrant(self) -> bool:
        return bool(orjson.loads(self.options).get("ann") == QDRANT)


_SELECT = f"SELECT {', '.join(BuildRow._fields)} FROM builds"
_READY = f"{_SELECT} WHERE collection_id = ? AND state = 'ready' ORDER BY created_at DESC"


def try_lock(database: Database, collection_id: int) -> AbstractContextManager[bool]:
    """Try for the lock that a collection's build holds from its beginning to its activation."""
    return database.lock(f"build-{collection_id}")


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
    return [BuildRow._make(row) for row in database.rows(_READY, (collection_id,))]


def ready_within(connection: Connection, collection_id: int) -> list[BuildRow]:
    """The same, in a transaction."""
    return [BuildRow._make(row) for row in execute(connection, _READY, (collection_id,))]


def from_active(database: Database, collection: Collection) -> list[BuildRow]:
    """The active build, then the ones that served before it."""
    return _history(ready(database, collection.id), collection.build_id)


def _history(rows: list[BuildRow], build_id: str | None) -> list[BuildRow]:
    """A build, the one that it replaced, and so on. That passes over the builds which a rollback left behind."""
    ids = [row.id for row in rows]
    at = ids.index(build_id) if build_id in ids else len(rows)
    history = []
    while at < len(rows):
        history.append(rows[at])
        replaced = rows[at].facts.get("replaces")
        at = ids.index(replaced, at + 1) if replaced in ids[at + 1 :] else at + 1
    return history


def find_ready(connection: Connection, build_id: str | None) -> BuildRow | None:
    row = execute(connection, f"{_SELECT} WHERE id = ? AND state = 'ready'", (build_id or "",)).first()
    return BuildRow._make(row) if row else None


def active(database: Database) -> dict[int, BuildRow]:
    """Each collection's active build, by the collection's id."""
    rows = map(BuildRow._make, database.rows(f"{_SELECT} WHERE id IN (SELECT build_id FROM collections)"))
    return {row.collection_id: row for row in rows}


def note_condition(database: Database, row: BuildRow) -> None:
    """Record what loading a build showed: its damage, if any, and its format."""
    with database.write() as connection:
        amend(connection, row.id, damage=row.damage, manifest=row.manifest)


def discard_old(connection: Connection, active_row: BuildRow, keep: int) -> None:
    """Keep `keep` sound builds: the active one and those that served before it, and then the newest others."""
    rows = ready_within(connection, active_row.collection_id)
    history = _history(rows, active_row.id)
    # The builds of a pause all have one model, so only the latest is worth keeping.
    others = [row for row in rows if row not in history and not row.during_pause]
    kept = [row for row in history + others if row.damage is None][:keep]
    discard(connection, [row.id for row in rows if row not in kept])


def discard(connection: Connection, build_ids: Sequence[str]) -> None:
    for part in chunks(build_ids):
        execute(connection, f"UPDATE builds SET state = 'discarded' WHERE id IN ({marks(part)})", part)


def unfinished(database: Database) -> list[BuildRow]:
    return [BuildRow._make(row) for row in database.rows(f"{_SELECT} WHERE state = 'building'")]


def discard_unfinished(database: Database, build_id: str) -> None:
    with database.write() as connection:
        execute(connection, "UPDATE builds SET state = 'discarded' WHERE id = ? AND state = 'building'", (build_id,))


def discarded(database: Database) -> list[BuildRow]:
    return [BuildRow._make(row) for row in database.rows(f"{_SELECT} WHERE state = 'discarded'")]


def wanted(database: Database) -> set[str]:
    """The ids of the builds that are ready or being made."""
    return {build_id for (build_id,) in database.rows("SELECT id FROM builds WHERE state <> 'discarded'")}


def forget(database: Database, build_id: str) -> None:
    with database.write() as connection:
        execute(connection, "DELETE FROM builds WHERE id = ?", (build_id,))
