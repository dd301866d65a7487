"""A `similar` query from request to response. The response is plain data, for orjson."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import orjson
from pydantic import ValidationError

from nearkin import limits
from nearkin.documents.fields import fields_of
from nearkin.errors import ServiceError, UsageError, invalid, problem_of
from nearkin.operations import predictions
from nearkin.operations.predictions import Predictions
from nearkin.schemas.similar import SimilarRequest
from nearkin.search.live import Head, LiveCollection
from nearkin.store import collections, documents, hits
from nearkin.store.statements import Row
from nearkin_engine.decisions.times import moment_of
from nearkin_engine.results import Hit, Passage, Query
from nearkin_engine.search.searcher import Result

QUICK_BYTES = hits.SMALL_BYTES
"""The longest query, and the longest hit, that the event loop may work on itself."""
_QUICK_K, _QUICK_KEYS = 30, 4
_ATTEMPTS = 3


class _TooLargeResponseError(UsageError):
    code = "response_too_large"

    def __init__(self) -> None:
        super().__init__(
            f"The response would be larger than {limits.MAX_RESPONSE_BYTES >> 20} MiB, since each hit carries its "
            "title, answer and metadata. Ask for fewer hits, or split the batch."
        )


def answer(
    live: LiveCollection, request: SimilarRequest, started: float, room: int = limits.MAX_RESPONSE_BYTES
) -> dict[str, Any]:
    """`started` is the `time.perf_counter()` from which `took_ms` counts. The hits may take `room` bytes as JSON."""
    query, fields = _query(live, request), predictions.fields_for(live, request.predict)
    for attempt in range(_ATTEMPTS):
        if attempt:
            # A hit was replaced or deleted between the search and the read.
            live.catch_up(Head.of(collections.by_id(live.database, live.collection_id)))
        result = live.decider.search(query)
        rows = hits.versions(live.database, live.collection_id, [hit.change for hit in result.hits])
        if len(rows) == len(result.hits) or live.searcher.stale:
            break
    # A newer version may stand in for the one that was scored, unless a filter would have to vouch for it.
    if not query.conditions:
        rows |= hits.latest(live.database, live.collection_id, [hit.id for hit in result.hits if hit.id not in rows])
    entries = []
    for shown in _shown(live, result, rows):
        entries.append(_entry(live, request, *shown))
        if (room := room - len(orjson.dumps(entries[-1]))) < 0:
            raise _TooLargeResponseError
    predicted = predictions.predict(live, query, result, fields) if fields else None
    return _response(live, request, result, entries, predicted, started)


def answer_batch(live: LiveCollection, queries: Sequence[object]) -> dict[str, Any]:
    """A query that fails gives `{"error": problem}` in its place."""
    requests = [_validated(query) for query in queries]
    asked = sum(request.k for request in requests if isinstance(request, SimilarRequest))
    if asked > limits.MAX_BATCH_HITS:
        raise UsageError(f"The batch asks for {asked:,} hits, and the limit is {limits.MAX_BATCH_HITS:,}. Split it.")
    results, room = [], limits.MAX_RESPONSE_BYTES
    for request in requests:
        try:
            if isinstance(request, UsageError):
                raise request
            result = answer(live, request, time.perf_counter(), room)
        except _TooLargeResponseError:
            raise
        except ServiceError as error:
            result = {"error": problem_of(error)}
        # As JSON, a result takes a fraction of the memory.
        results.append(orjson.Fragment(encoded := orjson.dumps(result)))
        if (room := room - len(encoded)) < 0:
            raise _TooLargeResponseError
    return {"results": results}


def _validated(query: object) -> SimilarRequest | UsageError:
    try:
        return SimilarRequest.model_validate(query)
    except ValidationError as error:
        return invalid(error.errors())


def answer_quickly(live: LiveCollection, request: SimilarRequest, started: float) -> dict[str, Any] | None:
    """The same answer, or None as soon as it turns out to need slow work."""
    if request.exact or request.explain or request.collapse or request.half_life or request.mode != "related":
        return None
    if request.k > _QUICK_K or len(request.predict) > _QUICK_KEYS:
        return None
    if request.id is not None and hits.size_of(live.database, live.collection_id, request.id) > QUICK_BYTES:
        return None
    query = _query(live, request)
    result = live.searcher.search(query)
    rows = hits.versions(live.database, live.collection_id, [hit.change for hit in result.hits])
    if len(rows) < len(result.hits) or any(map(hits.is_large, rows.values())):
        return None
    predicted = None
    if request.predict:
        predicted = predictions.predict(live, query, result, predictions.fields_for(live, request.predict), quick=True)
        if predicted is None:
            return None
    entries = [_entry(live, request, *shown) for shown in _shown(live, result, rows)]
    return _response(live, request, result, entries, predicted, started)


def _query(live: LiveCollection, request: SimilarRequest) -> Query:
    title, text, written = request.title, request.text, None
    if request.id is not None:
        _, title, text, _, written, _ = documents.get(live.database, live.collection_id, request.id)
    moment = None
    if (request.half_life or request.mode != "related") and (when := request.date or written):
        moment = moment_of(fields_of(None, when, {}, live.zone))
    return Query(
        title=title.replace("\0", "") if title else "",
        text=text.replace("\0", "") if text else "",
        stored_id=request.id,
        k=request.k,
        conditions=live.conditions(request.filter),
        exclude_ids=request.exclude_ids,
        min_score=request.min_score,
        min_confidence=request.min_confidence,
        exact=request.exact,
        explain=request.explain,
        collapse=request.collapse,
        mode=request.mode,
        date=moment,
        half_life=request.half_life,
    )


def _shown(live: LiveCollection, result: Result, rows: dict[str, Row]) -> Iterator[tuple[Hit, Row, Passage]]:
    """The hits that still stand. Large documents are read one at a time, so only one of their texts is in memory."""
    found = [(hit, rows[hit.id]) for hit in result.hits if hit.id in rows]
    texts = [row[3] or row[2] for _, row in found if not hits.is_large(row)]
    passages = iter(result.passages(texts) if texts else ())
    for hit, row in found:
        if not hits.is_large(row):
            yield hit, row, next(passages)
        elif whole := hits.in_full(live.database, row):
            yield hit, whole, result.passages([whole[3] or whole[2]])[0]


def _entry(live: LiveCollection, request: SimilarRequest, hit: Hit, row: Row, passage: Passage) -> dict[str, Any]:
    _, _, title, _, reply, date, metadata = row
    entry = {
        "id": hit.id,
        "score": hit.score,
        "title": title,
        "snippet": passage.text,
        "answer": reply,
        "date": date,
        "metadata": orjson.Fragment(metadata),
        "cluster": None if hit.cluster is None else {"id": hit.cluster, "label": live.label(hit.cluster)},
        "language": hit.language,
    }
    if request.collapse:
        entry["duplicates"], entry["duplicate_ids"] = len(hit.duplicate_ids), hit.duplicate_ids
    if hit.duplicate_probability is not None:
        entry["duplicate_probability"] = hit.duplicate_probability
    if hit.reasons is not None:
        entry["explain"] = {"channels": hit.reasons.channels, "words": hit.reasons.words, "marks": passage.marks}
    return entry


def _response(
    live: LiveCollection,
    request: SimilarRequest,
    result: Result,
    entries: list[dict[str, Any]],
    predicted: Predictions | None,
    started: float,
) -> dict[str, Any]:
    cluster = None
    if (own := result.cluster) is not None:
        cluster = {"id": own, "label": live.label(own), "keywords": live.searcher.cluster(own)[1]}
    response: dict[str, Any] = {
        "hits": entries,
        "cluster": cluster,
        "confidence": result.confidence,
        "build": live.build_id,
        "stale": live.searcher.stale,
    }
    if predicted is not None:
        response["predictions"] = predicted
    if request.explain:
        response["explain"] = {
            "unknown_words": result.unknown_words,
            "corrections": result.corrections,
            "matched": result.matched,
        }
    response["took_ms"] = round((time.perf_counter() - started) * 1000, 3)
    return response
