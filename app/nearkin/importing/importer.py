"""Bringing validated files into a collection, in transactions short enough to let the API's writes in.

What may replace what is decided by `nearkin.documents.writes`.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from nearkin.documents.document import Stored
from nearkin.documents.fields import METADATA_PREFIX
from nearkin.documents.history import OWN_FIELDS, History
from nearkin.documents.writes import Export, Post, Tombstone
from nearkin.errors import ConflictError
from nearkin.importing.rows import placed
from nearkin.inputs.staging import Incoming, Staged
from nearkin.store import changes, collections, documents, imported_fields
from nearkin.store.changes import Packed, Version, Write
from nearkin.store.collections import Collection
from nearkin.store.database import Connection, Database

_SYNC_SHARE = 0.05
_SYNC_FEW = 5


class Import:
    """One import of staged files. A dry run counts the same and writes nothing."""

    def __init__(
        self, database: Database, collection: Collection, staged: Staged, export: Export, *, dry_run: bool = False
    ) -> None:
        self._database, self._collection, self._staged, self._dry_run = database, collection, staged, dry_run
        self._export = export
        self._shared_ids: dict[str, bool] = {}
        self._counts = Counter(skipped=sum(reading.skipped for reading in staged.readings))

    def check_sync(self) -> None:
        """Refuse to synchronise with files that look like only a part of the collection."""
        total = self._collection.documents
        if self._staged.partial:
            raise _refusal(f"--sync needs the whole export, but {self._staged.partial}", "Give all of its pages")
        if not total:
            return
        if not self._staged.complete:
            raise _refusal(
                "--sync cannot tell which documents the skipped rows are, and might delete them", "Mend them"
            )
        for batch in self._staged.batches():
            with self._database.read() as connection:
                self._shared_ids |= placed(connection, self._collection.id, batch)[1]
        doomed = 0
        for ids in self._absent():
            with self._database.read() as connection:
                doomed += sum(map(self._may_sync, changes.versions(connection, self._collection.id, ids).values()))
        if doomed > max(_SYNC_SHARE * total, min(_SYNC_FEW, total / 2)):
            cause = f"--sync would delete {doomed:,} of the {total:,} documents in {self._collection.name!r}"
            raise _refusal(cause, "Give the whole export")

    def run(self, progress: Callable[[float], None], *, sync: bool = False) -> Counter[str]:
        """The counts, by the names that `nearkin.schemas.imports.Counts` gives them."""
        done, is_webhook = 0, not sync and self._is_webhook()
        for batch in self._staged.batches():
            # Digests are made outside the transaction, which is when other writers get their turn.
            fresh = [Packed.of(row.document) for row in batch]
            with self._transaction() as connection:
                rows, shared_ids = placed(connection, self._collection.id, batch)
                self._shared_ids |= shared_ids
                if is_webhook:
                    self._post(connection, rows[0])
                else:
                    self._store(connection, rows, fresh)
            done += len(batch)
            progress(done / self._staged.count)
        for ids in self._staged.deletions():
            self._delete_marked(ids, is_webhook)
            progress(1.0)
        for ids in self._absent() if sync else ():
            with self._transaction() as connection:
                self._delete(connection, ids, self._may_sync, Tombstone(None, by_id=False))
            progress(1.0)
        return self._counts

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self._database.read() if self._dry_run else self._database.write() as connection:
            if not self._dry_run:
                collections.lock(connection, self._collection.id)
            yield connection

    def _is_webhook(self) -> bool:
        """One ticket's JSON, sent over HTTP, tells how the ticket is now. Anything else may be an old export."""
        if self._export.uploaded_at is None or self._export.stated or len(self._staged.readings) > 1:
            return False
        return self._staged.readings[0].rows == 1 and self._staged.readings[0].form.startswith("JSON")

    def _post(self, connection: Connection, row: Incoming) -> None:
        id_, now = row.document.id, self._export.made_at
        deleted = changes.tombstones(connection, self._collection.id, [id_]).get(id_)
        post = Post(row.document, columns=_fields_of(row))
        counts, writes, stored = documents.plan(connection, self._collection.id, [post], now)
        # A job may have waited while a later state of the ticket arrived.
        last = deleted.written_at if deleted else stored[id_].history_of(None).posted_at if stored else None
        if self._export.precedes(last):
            self._counts["spared"] += 1
            return
        self._counts += counts
        if not self._dry_run:
            changes.save(connection, self._collection.id, writes, stored)

    def _store(self, connection: Connection, rows: Sequence[Incoming], fresh: Sequence[Packed]) -> None:
        collection_id, ids = self._collection.id, [row.document.id for row in rows]
        stored = changes.versions(connection, collection_id, ids)
        deleted = changes.tombstones(connection, collection_id, [id_ for id_ in ids if id_ not in stored])
        differing = [
            id_ for id_, packed in zip(ids, fresh, strict=True) if id_ in stored and stored[id_].digest != packed.digest
        ]
        old = documents.read(connection, collection_id, differing)
        writes = []
        for id_, row, packed in zip(ids, rows, fresh, strict=True):
            if version := stored.get(id_):
                write = self._update(row, packed, version, old.get(id_))
            else:
                write = self._add(row, packed, deleted.get(id_) or _unknown_sibling(row, packed, deleted))
            writes += [write] if write else []
        if not self._dry_run:
            changes.save(connection, collection_id, writes, stored)
            imported_fields.note(connection, collection_id, frozenset().union(*set(map(_fields_of, rows))))

    def _add(self, row: Incoming, packed: Packed, tombstone: Tombstone | None) -> Write | None:
        if tombstone and not self._export.may_restore(tombstone):
            self._counts["spared"] += 1
            self._counts["kept_deleted"] += tombstone.by_id
            return None
        self._counts["added"] += 1
        history = History(source=None)
        self._export.note_row(history, row.document, row.columns)
        return Write(packed._replace(document=row.document), history, self._export.uploaded_at)

    def _update(self, row: Incoming, packed: Packed, version: Version, old: Stored | None) -> Write | None:
        """`old` is the stored document, or None if it is the same as the row's."""
        if old is None and version.written_at is None and self._export.uploaded_at is None:
            self._counts["unchanged"] += 1
            return None
        old = old or row.document
        history = version.history_of(old)
        if self._export.repeats(history, row.document, row.columns):
            self._counts["unchanged"] += 1
            return None
        merge = self._export.merge(old, history, row.document, row.columns)
        packed = Packed.of(merge.document)
        self._counts["updated" if packed.digest != version.digest else "spared" if merge.kept else "unchanged"] += 1
        self._counts["kept_edits"] += merge.kept
        return Write(packed, history)

    def _absent(self) -> Iterator[list[str]]:
        """Batches of the stored ids that the files neither have nor mark as deleted."""
        marked = {id_ for ids in self._staged.deletions() for id_ in ids}
        for ids in documents.ids_in_batches(self._database, self._collection.id):
            present = self._staged.has(ids) | marked.intersection(ids)
            if lacking := [id_ for id_ in ids if not self._shared_ids.get(id_, id_ in present)]:
                yield lacking

    def _may_sync(self, version: Version) -> bool:
        return self._export.may_remove(version.history_of(None))

    def _delete_marked(self, ids: Sequence[str], is_webhook: bool) -> None:
        """Remove the tickets that the files mark as deleted. A later export that has them restores them."""
        tombstone = Tombstone(self._export.uploaded_at if is_webhook else None, by_id=False)
        with self._transaction() as connection:
            found = self._delete(connection, ids, lambda each: not self._export.precedes(each.written_at), tombstone)
            if is_webhook and not found and not self._dry_run:
                changes.drop_absent(connection, self._collection.id, ids, tombstone)

    def _delete(
        self, connection: Connection, ids: Sequence[str], allowed: Callable[[Version], bool], tombstone: Tombstone
    ) -> int:
        """Returns how many of the ids were stored."""
        stored = changes.versions(connection, self._collection.id, ids)
        doomed = {id_: version for id_, version in stored.items() if allowed(version)}
        if not self._dry_run:
            changes.drop(connection, self._collection.id, doomed, tombstone)
        self._counts["deleted"] += len(doomed)
        self._counts["spared"] += len(stored) - len(doomed)
        return len(stored)


def _fields_of(row: Incoming) -> frozenset[str]:
    """The fields that a row speaks of: its table's columns or, for a whole document, its own."""
    return _record_fields(tuple(row.document.metadata)) if row.columns is None else row.columns


@lru_cache(maxsize=64)
def _record_fields(keys: tuple[str, ...]) -> frozenset[str]:
    return frozenset((*OWN_FIELDS, *(METADATA_PREFIX + key for key in keys)))


def _unknown_sibling(row: Incoming, staged: Packed, deleted: dict[str, Tombstone]) -> Tombstone | None:
    """The deletion of the row's question, if it is not known which of the question's answers was deleted."""
    tombstone = deleted.get(staged.document.id)
    return tombstone if row.shared_id and tombstone and tombstone.answer_digest is None else None


def _refusal(cause: str, remedy: str) -> ConflictError:
    return ConflictError(f"{cause}. Nothing was stored. {remedy}, or add --force if that is meant.", "sync_refused")
