"""Bringing validated files into a collection, in transactions short enough to let the API's writes in."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import orjson
from sqlalchemy import Connection

from nearkin.errors import ConflictError
from nearkin.inputs.options import REMEMBERED, InputOptions
from nearkin.store import changes, collections, documents
from nearkin.store.changes import Packed, Version
from nearkin.store.collections import Collection
from nearkin.store.database import Database

if TYPE_CHECKING:
    from nearkin.inputs.staging import Incoming, Staged

_SYNC_SHARE = 0.2
_SYNC_FEW = 5
_SYNC_BATCH = 2_000


@dataclass
class Counts:
    """`spared` documents were written or deleted over HTTP after the files were made, and stay as they are."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0
    spared: int = 0
    deleted: int = 0


def remembered(collection: Collection | None) -> dict[str, Any]:
    """The input options that earlier imports left with the collection."""
    return dict(orjson.loads(collection.input_options)) if collection else {}


def prepare(database: Database, name: str, options: InputOptions) -> Collection:
    """The collection, created if it is new, with these options remembered."""
    kept = orjson.dumps(options.model_dump(include=set(REMEMBERED), exclude_defaults=True)).decode()
    with database.write() as connection:
        collection = collections.lock_or_create(connection, name)
        if kept != collection.input_options:
            collections.revise(connection, collection.id, input_options=kept)
    return collection._replace(input_options=kept)


class Import:
    """One import of staged files. A dry run counts the same and writes nothing."""

    def __init__(
        self,
        database: Database,
        collection: Collection,
        staged: Staged,
        as_of: float | None,
        *,
        dry_run: bool = False,
    ) -> None:
        """`as_of` is when the files were made; by default, when the oldest of them was last modified."""
        self._database, self._collection, self._staged, self._dry_run = database, collection, staged, dry_run
        self._as_of = min(time.time(), staged.modified or time.time()) if as_of is None else as_of
        self.counts = Counts(skipped=sum(reading.skipped for reading in staged.readings))

    def check_sync(self) -> None:
        """Refuse to synchronise with files that look like only a part of the collection."""
        if not self._staged.complete:
            raise ConflictError(
                "--sync cannot tell which documents the skipped rows are, and might delete them. Nothing was stored. "
                "Mend the rows, or add --force.",
                "sync_refused",
            )
        doomed = sum(not self._is_newer(written_at) for batch in self._absent() for written_at in batch.values())
        total = self._collection.documents
        if doomed > max(_SYNC_SHARE * total, min(_SYNC_FEW, total / 2)):
            raise ConflictError(
                f"--sync would delete {doomed:,} of the {total:,} documents in {self._collection.name!r}. Nothing was "
                "stored. Check that the export is whole; if it is, add --force.",
                "sync_refused",
            )

    def run(self, progress: Callable[[float], None], *, sync: bool = False) -> Counts:
        done = 0
        for batch in self._staged.batches():
            # Digests are made outside the transaction, which is when other writers get their turn.
            fresh = [Packed.of(incoming.document) for incoming in batch]
            with self._database.read() if self._dry_run else self._database.write() as connection:
                self._store(connection, batch, fresh)
            done += len(batch)
            progress(done / self._staged.count)
        if sync:
            for absent in self._absent():
                self._delete(list(absent))
        return self.counts

    def _is_newer(self, written_at: float | None) -> bool:
        return written_at is not None and written_at > self._as_of

    def _versions(self, connection: Connection, ids: Sequence[str]) -> dict[str, Version]:
        if not self._dry_run:
            collections.lock(connection, self._collection.id)
        return changes.versions(connection, self._collection.id, ids)

    def _store(self, connection: Connection, batch: Sequence[Incoming], fresh: Sequence[Packed]) -> None:
        ids = [packed.document.id for packed in fresh]
        stored = self._versions(connection, ids)
        deleted = changes.deletion_times(connection, self._collection.id, [id_ for id_ in ids if id_ not in stored])
        partial = [
            id_
            for id_, incoming, packed in zip(ids, batch, fresh, strict=True)
            if incoming.columns is not None and id_ in stored and stored[id_].digest != packed.digest
        ]
        old = documents.read(connection, self._collection.id, partial)
        accepted = []
        for id_, incoming, packed in zip(ids, batch, fresh, strict=True):
            if id_ in old:
                packed = Packed.of(incoming.over(old[id_]))
            version = stored.get(id_)
            if version and version.digest == packed.digest:
                self.counts.unchanged += 1
            elif self._is_newer(version.written_at if version else deleted.get(id_)):
                self.counts.spared += 1
            else:
                accepted.append(packed)
                self.counts.updated += version is not None
                self.counts.added += version is None
        if not self._dry_run:
            changes.put(connection, self._collection.id, accepted, stored, None)

    def _absent(self) -> Iterator[dict[str, float | None]]:
        """Batches of the stored ids that the files lack, each with the time of its last write over HTTP."""
        sql = f"SELECT id FROM documents WHERE collection_id = ? AND id > ? ORDER BY id LIMIT {_SYNC_BATCH}"
        last = ""
        while ids := [id_ for (id_,) in self._database.rows(sql, (self._collection.id, last))]:
            last = ids[-1]
            present = self._staged.has(ids)
            if lacking := [id_ for id_ in ids if id_ not in present]:
                with self._database.read() as connection:
                    stored = changes.versions(connection, self._collection.id, lacking)
                yield {id_: version.written_at for id_, version in stored.items()}

    def _delete(self, ids: Sequence[str]) -> None:
        with self._database.read() if self._dry_run else self._database.write() as connection:
            stored = self._versions(connection, ids)
            doomed = {id_: version for id_, version in stored.items() if not self._is_newer(version.written_at)}
            if not self._dry_run:
                changes.drop(connection, self._collection.id, doomed, None)
        self.counts.deleted += len(doomed)
        self.counts.spared += len(stored) - len(doomed)
