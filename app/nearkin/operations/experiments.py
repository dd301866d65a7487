"""Runs the papers' experiments, and the replay, on a stored collection. Only `apply` writes anything."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import orjson

from nearkin.documents.document import normalize_key
from nearkin.documents.fields import ANSWER_FIELD, METADATA_PREFIX
from nearkin.errors import UsageError, listed
from nearkin.jobs import reindexing
from nearkin.store import collections, hits
from nearkin.store.collections import Collection
from nearkin.store.corpus import RECEIVED_FIELD, StoredCorpus
from nearkin.store.database import Database
from nearkin.store.scratch import scratch_folder
from nearkin_engine.options import BuildOptions

if TYPE_CHECKING:
    from nearkin_engine.evaluation.dataset import Dataset
    from nearkin_engine.evaluation.replay_scores import Replay

_DIGEST = re.compile("[0-9a-f]{32}")
_LONGEST_LABEL = 100


def options_of(collection: Collection) -> BuildOptions:
    """What the collection's next build would use."""
    return BuildOptions(**orjson.loads(collection.build_options))


def draw(database: Database, collection: Collection, label: str | None, most: int, seed: int) -> Dataset:
    """`label` is a metadata key or `answer`, spelled as in a filter."""
    reindexing.require_documents(collection)
    field = None if label is None else _field(database, collection, label)

    from nearkin_engine.evaluation.dataset import Dataset

    reindexing.lower_priority()
    dataset = Dataset.draw(StoredCorpus(database, collection), field, most, seed)
    return replace(dataset, categories=_readable(database, collection, dataset, field)) if field else dataset


def _readable(database: Database, collection: Collection, dataset: Dataset, field: str) -> list[str]:
    """The labels as text. The engine knows a long value only by its digest."""
    examples = dict(zip(dataset.labels.tolist(), dataset.records, strict=True))
    names = []
    for label, name in enumerate(dataset.categories):
        record = examples[label]
        if field == ANSWER_FIELD:
            name = record.answer
        elif _DIGEST.search(name):
            key = field.removeprefix(METADATA_PREFIX)
            value = hits.metadata_values(database, collection.id, [record.change], key).get(record.change, name)
            name = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        name = " ".join(name.split())
        names.append(name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…")
    return names


def replay(
    database: Database,
    collection: Collection,
    options: BuildOptions,
    label: str | None,
    most: int,
    progress: Callable[[float], None],
) -> Replay:
    """Hits are judged by their answers, and by `label` too. With no key to predict, `label` is predicted."""
    reindexing.require_documents(collection)
    fields = dict.fromkeys([ANSWER_FIELD, *([_field(database, collection, label)] if label else [])])
    predicted = [_field(database, collection, key) for key in options.predict if key] or fields
    keys = tuple(field.removeprefix(METADATA_PREFIX) for field in predicted if field != ANSWER_FIELD)

    from nearkin_engine.evaluation import replay, replay_scores

    reindexing.lower_priority()
    history = replay.History.read(StoredCorpus(database, collection), most, RECEIVED_FIELD)
    with scratch_folder(database.settings) as scratch:
        outcomes = replay.replay(history, options.model_copy(update={"predict": keys}), list(fields), scratch, progress)
    return replay_scores.scores_of(history, outcomes)


def _field(database: Database, collection: Collection, label: str) -> str:
    name, keys = normalize_key(label), collections.metadata_keys(database, collection.id)
    if name.removeprefix(METADATA_PREFIX) in keys:
        return METADATA_PREFIX + name.removeprefix(METADATA_PREFIX)
    if name == ANSWER_FIELD:
        return name
    known = f"The metadata keys are: {listed(keys)}" if keys else "The documents have no metadata"
    raise UsageError(f"No document has the field {label[:100]!r}. {known}.")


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
