"""Paging through documents: all of a collection's, those that a filter allows, or the members of a group."""

from base64 import b64decode, urlsafe_b64encode
from bisect import bisect
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from itertools import batched
from typing import TYPE_CHECKING, Any

import orjson

from nearkin import limits
from nearkin.documents.document import Stored
from nearkin.errors import UsageError
from nearkin.schemas.listing import ListingRequest, Paging
from nearkin.search.live import LiveCollections
from nearkin.store import documents
from nearkin.store.collections import Collection
from nearkin.store.database import Database

if TYPE_CHECKING:
    from nearkin.search.live import LiveCollection

_READ_AT_ONCE = 50


def answer(searchers: LiveCollections, collection: Collection, request: ListingRequest) -> dict[str, Any]:
    """Only a filter needs the collection's index."""
    if request.filter:
        return filtered(searchers.current(collection), request)
    return page(searchers.database, collection, request.cursor, request.limit)


def page(database: Database, collection: Collection, cursor: str | None, limit: int) -> dict[str, Any]:
    """Documents in the order of their ids. One that exists throughout the paging comes exactly once."""
    with closing(documents.scan(database, collection.id, _after(cursor), limit + 1)) as scan:
        return _page(scan, limit)


def filtered(live: LiveCollection, request: ListingRequest) -> dict[str, Any]:
    """The same, for the documents that a filter allows."""
    from nearkin.operations.memo import memoized
    from nearkin_engine.search.subset import Subset

    snapshot, conditions = live.searcher.snapshot, live.conditions(request.filter)
    subset = memoized(live, "listing", snapshot.change, conditions, lambda: Subset.of(snapshot, conditions))
    ids = subset.ids_after(_after(request.cursor), request.limit + 1)
    return _page_of(live, ids, request.limit) | {"total": len(subset), "stale": snapshot.stale}


def members(live: LiveCollection, ids: Sequence[str], paging: Paging, *, ascending: bool = False) -> dict[str, Any]:
    """A page of a group's documents, in the order given, which is `ascending` if it is that of their ids."""
    after = _after(paging.cursor)
    if after and not ascending and after not in ids:
        raise UsageError("cursor: the group has changed since the page before. Start again with no cursor.")
    start = bisect(ids, after) if ascending else ids.index(after) + 1 if after else 0
    return _page_of(live, ids[start : start + paging.limit + 1], paging.limit) | {"total": len(ids)}


def stored(live: LiveCollection, ids: Iterable[str]) -> Generator[Stored]:
    """Those of the documents that exist, in the order given, from one snapshot of the database."""
    with live.database.read() as connection:
        for batch in batched(ids, _READ_AT_ONCE, strict=False):
            found = documents.read(connection, live.collection_id, batch)
            yield from (found[id_] for id_ in batch if id_ in found)


def _page_of(live: LiveCollection, ids: Sequence[str], limit: int) -> dict[str, Any]:
    """`ids` has one more than the page if another follows, which holds even if some have just been deleted."""
    with closing(stored(live, ids[:limit])) as found:
        sized = ((each, len(orjson.dumps(each.as_json()))) for each in found)
        result = _page(sized, limit)
    if len(ids) > limit and result["next_cursor"] is None:
        result["next_cursor"] = _cursor(ids[limit - 1])
    return result


def _page(sized: Iterable[tuple[Stored, int]], limit: int) -> dict[str, Any]:
    found: list[dict[str, Any]] = []
    room = limits.MAX_PAGE_BYTES
    for document, size in sized:
        if len(found) == limit or room <= 0:
            return {"documents": found, "next_cursor": _cursor(found[-1]["id"])}
        found.append(document.as_json())
        room -= size
    return {"documents": found, "next_cursor": None}


def _cursor(id_: str) -> str:
    return urlsafe_b64encode(id_.encode()).decode().rstrip("=")


def _after(cursor: str | None) -> str:
    try:
        padded = (cursor or "") + "=" * (-len(cursor or "") % 4)
        return b64decode(padded, b"-_", validate=True).decode().replace("\0", "")
    except ValueError:
        raise UsageError("cursor: pass the `next_cursor` of the page before, unchanged.") from None
