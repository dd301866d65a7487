"""A collection's map. It is drawn when first asked for, and kept for as long as its build serves."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from nearkin.operations.clusters import clipped
from nearkin.search.live import LiveCollection
from nearkin.store.statements import chunks, marks

if TYPE_CHECKING:
    from nearkin_engine.analytics.map import Map, Point

_TITLE_LENGTH = 120


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    map: Map | None = None


_slots: WeakKeyDictionary[LiveCollection, _Slot] = WeakKeyDictionary()


def overview(live: LiveCollection) -> dict[str, Any]:
    """There are no points before the first build."""
    drawn = _map_of(live)
    snapshot = live.searcher.snapshot
    points = _titled(live, drawn.points(snapshot)) if drawn else []
    return {"build": live.build_id, "documents": snapshot.count(), "points": points}


def places(live: LiveCollection, ids: Sequence[str]) -> dict[str, Any]:
    drawn = _map_of(live)
    return {"build": live.build_id, "points": _titled(live, drawn.find(live.searcher.snapshot, ids)) if drawn else []}


def _map_of(live: LiveCollection) -> Map | None:
    from nearkin_engine.analytics.map import Map

    build, slot = live.searcher.build, _slots.setdefault(live, _Slot())
    with slot.lock:
        if build and slot.map is None:
            slot.map = Map.of(build.segment, build.manifest.options.seed)
    return slot.map


def _titled(live: LiveCollection, points: Sequence[Point]) -> list[dict[str, Any]]:
    """The start of the text stands in for a missing title. A document that has just been deleted is left out."""
    start = f"substr(coalesce(nullif(title, ''), text), 1, {_TITLE_LENGTH + 1})"
    sql = f"SELECT id, {start} FROM documents WHERE collection_id = ? AND id IN ({{}})"
    titles = {
        id_: " ".join(clipped(title, _TITLE_LENGTH).split())
        for part in chunks([point.id for point in points])
        for id_, title in live.database.rows(sql.format(marks(part)), (live.collection_id, *part))
    }
    return [{**point._asdict(), "title": titles[point.id]} for point in points if point.id in titles]
