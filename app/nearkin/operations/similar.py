"""A `similar` query from request to response. The response is plain data, for orjson."""

import time
from collections.abc import Sequence
from functools import cache
from typing import Any

from orjson import Fragment
from pydantic import ValidationError

from nearkin import limits
from nearkin.errors import ServiceError, UsageError, invalid, problem_of
from nearkin.schemas.similar import SimilarRequest
from nearkin.search.live import Head, LiveCollection
from nearkin.store import collections, documents
from nearkin.store.schema import key_of
from nearkin.store.statements import Row, marks
from nearkin_engine.results import Hit, Query
from nearkin_engine.search.searcher import Result

QUICK_BYTES = 32_768
"""The longest query, and the longest hit, that the event loop may work on itself."""
_QUICK_K = 30
_ATTEMPTS = 3


def answer(live: LiveCollection, request: SimilarRequest, started: float) -> dict[str, Any]:
    """`started` is the `time.perf_counter()` from which `took_ms` counts."""
    query = _query(live, request)
    for attempt in range(_ATTEMPTS):
        if attempt:
            # A hit was replaced or deleted between the search and the read.
            live.catch_up(Head.of(collections.by_id(live.database, live.collection_id)))
        result = live.searcher.search(query)
        rows = _versions(live, result.hits, quick=False)
        if len(rows) == len(result.hits) or live.searcher.stale:
            break
    # A newer version may stand in for the one that was scored, unless a filter would have to vouch for it.
    if not query.conditions:
        rows |= _successors(live, [hit.id for hit in result.hits if hit.id not in rows])
    return _response(live, request, result, rows, started)


def answer_batch(live: LiveCollection, queries: Sequence[object]) -> dict[str, Any]:
    """A query that fails gives `{"error": problem}` in its place."""
    requests = [_validated(query) for query in queries]
    hits = sum(request.k for request in requests if isinstance(request, SimilarRequest))
    if hits > limits.MAX_BATCH_HITS:
        raise UsageError(f"The batch asks for {hits:,} hits, and the limit is {limits.MAX_BATCH_HITS:,}. Split it.")
    results = []
    for request in requests:
        try:
            if isinstance(request, UsageError):
                raise request
            results.append(answer(live, request, time.perf_counter()))
        except ServiceError as error:
            results.append({"error": problem_of(error)})
    return {"results": results}


def _validated(query: object) -> SimilarRequest | UsageError:
    try:
        return SimilarRequest.model_validate(query)
    except ValidationError as error:
        return invalid(error.errors())


def answer_quickly(live: LiveCollection, request: SimilarRequest, started: float) -> dict[str, Any] | None:
    """The same answer, or None as soon as it turns out to need slow work."""
    if request.exact or request.explain or request.collapse or request.k > _QUICK_K:
        return None
    if request.id is not None:
        sql = "SELECT size FROM documents WHERE collection_id = ? AND id = ?"
        if any(size > QUICK_BYTES for (size,) in live.database.rows(sql, (live.collection_id, request.id))):
            return None
    result = live.searcher.search(_query(live, request))
    rows = _versions(live, result.hits, quick=True)
    if len(rows) < len(result.hits) or any(row[5] is None for row in rows.values()):
        return None
    return _response(live, request, result, rows, started)


def _query(live: LiveCollection, request: SimilarRequest) -> Query:
    title, text = request.title, request.text
    if request.id is not None:
        _, title, text, *_ = documents.get(live.database, live.collection_id, request.id)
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
    )


@cache
def _select(sqlite: bool, quick: bool) -> str:
    """SQLite gives the text undecoded. With `quick`, a long document's text and metadata are NULL, and not read."""
    large = "CAST(text AS BLOB)" if sqlite else "text", "metadata"
    text, metadata = (f"CASE WHEN size <= {QUICK_BYTES} THEN {column} END" if quick else column for column in large)
    return f"SELECT id, title, {text}, answer, date, {metadata} FROM documents"


def _versions(live: LiveCollection, hits: Sequence[Hit], *, quick: bool) -> dict[str, Row]:
    """By id, the rows of the very versions that were scored, where they still stand."""
    if not hits:
        return {}
    base = key_of(live.collection_id, 0)
    keys = [base + hit.change for hit in hits]
    sql = f"{_select(live.database.file is not None, quick)} WHERE key IN ({marks(keys)})"
    return {row[0]: row for row in live.database.rows(sql, keys)}


def _successors(live: LiveCollection, ids: Sequence[str]) -> dict[str, Row]:
    sql = f"{_select(live.database.file is not None, False)} WHERE collection_id = ? AND id = ?"
    return {id_: row for id_ in ids for row in live.database.rows(sql, (live.collection_id, id_))}


def _response(
    live: LiveCollection, request: SimilarRequest, result: Result, rows: dict[str, Row], started: float
) -> dict[str, Any]:
    found = result.hits if len(rows) == len(result.hits) else [hit for hit in result.hits if hit.id in rows]
    shown = [rows[hit.id] for hit in found]
    passages = result.passages([row[2] or row[1] for row in shown]) if shown else []
    label = live.label
    hits = []
    for hit, (_, title, _, reply, date, metadata), passage in zip(found, shown, passages, strict=True):
        entry = {
            "id": hit.id,
            "score": hit.score,
            "title": title,
            "snippet": passage.text,
            "answer": reply,
            "date": date,
            "metadata": Fragment(metadata),
            "cluster": None if hit.cluster is None else {"id": hit.cluster, "label": label(hit.cluster)},
            "language": hit.language,
        }
        if request.collapse:
            entry["duplicates"], entry["duplicate_ids"] = len(hit.duplicate_ids), hit.duplicate_ids
        if hit.reasons is not None:
            entry["explain"] = {"channels": hit.reasons.channels, "words": hit.reasons.words, "marks": passage.marks}
        hits.append(entry)
    cluster = None
    if (own := result.cluster) is not None:
        cluster = {"id": own, "label": label(own), "keywords": live.searcher.cluster(own)[1]}
    response = {
        "hits": hits,
        "cluster": cluster,
        "confidence": result.confidence,
        "build": live.build_id,
        "stale": live.searcher.stale,
    }
    if request.explain:
        response["explain"] = {"unknown_words": result.unknown_words, "corrections": result.corrections}
    response["took_ms"] = round((time.perf_counter() - started) * 1000, 3)
    return response
