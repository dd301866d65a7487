"""Paging through a collection's documents."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import closing
from typing import Any

from nearkin import limits
from nearkin.errors import UsageError
from nearkin.store import documents
from nearkin.store.collections import Collection
from nearkin.store.database import Database


def page(database: Database, collection: Collection, cursor: str | None, limit: int) -> dict[str, Any]:
    """Documents in the order of their ids. One that exists throughout the paging comes exactly once."""
    found: list[dict[str, Any]] = []
    room, more = limits.MAX_PAGE_BYTES, False
    with closing(documents.scan(database, collection.id, _after(cursor), limit + 1)) as scan:
        for document, size in scan:
            if more := (len(found) == limit or room <= 0):
                break
            found.append(document.as_json())
            room -= size
    following = urlsafe_b64encode(found[-1]["id"].encode()).decode().rstrip("=") if more else None
    return {"documents": found, "next_cursor": following}


def _after(cursor: str | None) -> str:
    try:
        return urlsafe_b64decode(f"{cursor}==").decode().replace("\0", "") if cursor else ""
    except ValueError:
        raise UsageError("cursor: pass the `next_cursor` of the page before, unchanged.") from None
