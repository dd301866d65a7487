"""The commonest values of a metadata key, to choose a filter from."""

import re
from collections import Counter
from collections.abc import Iterator

import orjson

from nearkin.documents import fields
from nearkin.documents.document import normalize_key
from nearkin.errors import UsageError, listed
from nearkin.schemas.values import MAX_VALUE_LENGTH, ValueCount, Values, ValuesRequest
from nearkin.store import collections, sampling
from nearkin.store.collections import Collection
from nearkin.store.database import Database

MAX_EXAMINED = 20_000
_MAX_CHARACTERS = 64 * 2**20


def commonest(database: Database, collection: Collection, request: ValuesRequest) -> Values:
    """Counts are exact up to `MAX_EXAMINED` documents, and those of an even sample beyond."""
    key = normalize_key(request.key).removeprefix(fields.METADATA_PREFIX)
    if key not in (known := collections.metadata_keys(database, collection.id)):
        raise UsageError(
            f"No document has held the metadata key {request.key[:100]!r}. The keys are: {listed(known, 100)}.",
            "unknown_filter_key",
        )
    counts: Counter[str] = Counter()
    examined = characters = 0
    for metadata in sampling.metadata(database, collection, MAX_EXAMINED):
        counts.update(set(_spellings(orjson.loads(metadata).get(key))))
        examined += 1
        if (characters := characters + len(metadata)) > _MAX_CHARACTERS:
            break
    wanted = re.compile(rf"(?<![^\W_]){re.escape(request.prefix.strip().casefold())}")
    matching = sorted((-count, value) for value, count in counts.items() if wanted.search(value.casefold()))
    return Values(
        values=[ValueCount(value=value, documents=-count) for count, value in matching[: request.limit]],
        distinct=len(matching),
        examined=examined,
        documents=collection.documents,
    )


def _spellings(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _spellings(item)
    elif isinstance(value, bool):
        yield str(value).lower()
    elif isinstance(value, int | float):
        yield fields.spelling(value)
    elif isinstance(value, str) and value.strip() and len(value) <= MAX_VALUE_LENGTH:
        yield value
