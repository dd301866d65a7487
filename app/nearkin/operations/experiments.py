"""Runs the papers' experiments on a stored collection. Only `apply` writes anything."""

import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import orjson

from nearkin.documents.document import normalize_key
from nearkin.documents.fields import ANSWER_FIELD, METADATA_PREFIX
from nearkin.errors import UsageError, listed
from nearkin.jobs import reindexing
from nearkin.store import collections
from nearkin.store.collections import Collection
from nearkin.store.corpus import StoredCorpus
from nearkin.store.database import Database
from nearkin_engine.options import BuildOptions

if TYPE_CHECKING:
    from nearkin_engine.evaluation.dataset import Dataset


def options_of(collection: Collection) -> BuildOptions:
    """What the collection's next build would use."""
    return BuildOptions(**orjson.loads(collection.build_options))


def draw(database: Database, collection: Collection, label: str | None, most: int, seed: int) -> Dataset:
    """`label` is a metadata key or `answer`, spelled as in a filter."""
    reindexing.require_documents(collection)
    field = None if label is None else _field(database, collection, label)

    from nearkin_engine.evaluation.dataset import Dataset

    reindexing.lower_priority()
    return Dataset.draw(StoredCorpus(database, collection), field, most, seed)


def _field(database: Database, collection: Collection, label: str) -> str:
    name, keys = normalize_key(label), collections.metadata_keys(database, collection.id)
    if name.removeprefix(METADATA_PREFIX) in keys:
        return METADATA_PREFIX + name.removeprefix(METADATA_PREFIX)
    if name == ANSWER_FIELD:
        return name
    known = f"The metadata keys are: {listed(keys)}" if keys else "The documents have no metadata"
    raise UsageError(f"No document has the field {label[:100]!r}. {known}. Without --label-field, none is needed.")


def apply(database: Database, collection: Collection, options: Mapping[str, Any], waiting: Callable[[], None]) -> None:
    """Remember options for later builds. A build in progress would put its own back, so it ends first."""
    while True:
        with database.lock(f"build-{collection.id}") as held:
            if held:
                with database.write() as connection:
                    merged = orjson.loads(collections.lock(connection, collection.id).build_options) | dict(options)
                    collections.amend(connection, collection.id, build_options=orjson.dumps(merged).decode())
                return
        waiting()
        time.sleep(0.2)
