"""A collection's map. It is drawn when first asked for, and kept for as long as its build serves."""

from collections.abc import Sequence
from typing import Any

from nearkin.operations import headlines
from nearkin.operations.memo import memoized
from nearkin.search.live import LiveCollection
from nearkin_engine.analytics.map import Map, Point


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
    build = live.searcher.build
    if build is None:
        return None
    return memoized(live, "map", 0, None, lambda: Map.of(build.segment, build.manifest.options.seed))


def _titled(live: LiveCollection, points: Sequence[Point]) -> list[dict[str, Any]]:
    titles = headlines.of(live, [point.id for point in points])
    return [{**point._asdict(), "title": titles[point.id]} for point in points if point.id in titles]
