"""The `predictions` of a `similar` response."""

from collections.abc import Sequence
from typing import Any

from nearkin.documents.document import normalize_key
from nearkin.documents.fields import METADATA_PREFIX
from nearkin.errors import UsageError, listed
from nearkin.search.live import LiveCollection
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Result

Predictions = dict[str, list[dict[str, Any]]]


def fields_for(live: LiveCollection, keys: Sequence[str]) -> dict[str, str]:
    """The engine's field for each key as the request spells it."""
    names = {key: normalize_key(key).removeprefix(METADATA_PREFIX) for key in keys}
    for key, name in names.items():
        if name not in live.metadata_keys and name not in live.predicted_keys:
            known = f"The keys are: {listed(live.metadata_keys, 100)}" if live.metadata_keys else "There is no metadata"
            raise UsageError(f"predict: no document has held the metadata key {key[:100]!r}. {known}.", "unknown_key")
    return {key: METADATA_PREFIX + name for key, name in names.items()}


def predict(
    live: LiveCollection, query: Query, result: Result, fields: dict[str, str], *, quick: bool = False
) -> Predictions | None:
    """With `quick`, None if a value's document has to be looked for."""
    snapshot, names = live.searcher.snapshot, live.field_values
    predictions = {}
    for key, ranked in zip(fields, live.decider.predict(query, result, fields.values(), names.labels), strict=True):
        values = (names.remembered if quick else names.values)(snapshot, fields[key], list(ranked))
        if values is None:
            return None
        pairs = zip(values, ranked.values(), strict=True)
        predictions[key] = [{"value": value, "probability": chance} for value, chance in pairs if value is not None]
    return predictions
