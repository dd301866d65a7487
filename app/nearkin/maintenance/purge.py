"""Removing what is left of deleted documents: words in models, rows in old builds, and free pages."""

from nearkin.builds import activation
from nearkin.jobs import reindexing, uploads
from nearkin.store import collections, erasure, jobs
from nearkin.store.builds import BuildRow
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.scratch import clear_abandoned


def purge(database: Database, collection: Collection, progress: reindexing.Progress) -> BuildRow | None:
    """Retrain, and keep that build alone. An empty collection is left with no build. Call `compact` afterwards."""
    build = None
    if collection.documents:
        with jobs.owned(database, collection.id, {}, retrain=True) as job:
            build = reindexing.run(database, job, progress)
    # A build that is under way may have read the deleted documents, or taken over a model that knows them.
    with reindexing.build_lock(database, collection.id, progress):
        erasure.erase(database, collection, build)
    return build


def compact(database: Database) -> None:
    """Remove discarded builds even if a worker still maps them, which does it no harm, and rewrite the database."""
    collections.remove_orphans(database)
    activation.sweep(database, force=True)
    uploads.sweep(database)
    clear_abandoned(database.settings)
    erasure.compact(database)
