"""A collection's stories: its documents, grouped by the event that they report."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from nearkin.documents import periods
from nearkin.errors import NotFoundError
from nearkin.operations import group_ids, headlines, listing
from nearkin.operations.memo import memoized
from nearkin.operations.times import spelt, times_of
from nearkin.schemas.events import StoriesRequest, StoryMembersRequest, StoryScope
from nearkin.search.live import LiveCollection
from nearkin_engine.analytics.stories import Stories, find_stories
from nearkin_engine.analytics.surprise import DAY, HOUR, Times
from nearkin_engine.analytics.thresholds import Thresholds
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.records import DATE_FIELD, DAYS
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.search.subset import Subset
from nearkin_engine.segments.segment import Conditions

_MOST_STORIES, _MOST_IDS = 10_000, 100_000
"""In one response."""
_SLICES = 24


@dataclass(frozen=True)
class Found:
    """`ids` and `members` have an entry for each story; `keys` (the date field) and `times`, for each document."""

    subset: Subset
    stories: Stories
    ids: list[str]
    members: list[list[str]]
    keys: Times
    times: Times

    def ranked(self, order: str) -> Ints:
        sizes = np.diff(self.stories.offsets)
        latest = np.fmax.reduceat(self.times[self.stories.members], self.stories.offsets[:-1])
        keys = -sizes, -np.nan_to_num(latest, nan=-np.inf)
        return np.lexsort((np.array(self.ids), *(keys if order == "latest" else keys[::-1])))


def find(live: LiveCollection, scope: StoryScope) -> Found:
    snapshot = live.searcher.snapshot
    conditions = live.conditions(periods.with_period(scope.filter, scope.since, scope.until, live.zone))
    return memoized(live, "stories", snapshot.change, conditions, lambda: _find(live, snapshot, conditions))


def answer(live: LiveCollection, request: StoriesRequest, *, bounded: bool = True) -> dict[str, Any]:
    """A `bounded` response ends early where it would be large, with a `next_offset`."""
    found = find(live, request)
    page = found.ranked(request.order)[request.offset :][: request.limit]
    if bounded:
        listed = np.minimum(np.diff(found.stories.offsets)[page], request.max_ids).cumsum()
        page = page[listed <= _MOST_IDS][:_MOST_STORIES]
    end = request.offset + len(page)
    return {
        "stories": described(live, found, page, request.max_ids),
        "total": len(found.ids),
        "next_offset": end if end < len(found.ids) else None,
        "documents": len(found.subset),
        "alone": len(found.subset) - len(found.stories.members),
        "build": live.build_id,
        "stale": live.searcher.stale,
    }


def members(live: LiveCollection, story_id: str, request: StoryMembersRequest) -> dict[str, Any]:
    """Oldest first."""
    found = find(live, request)
    if story_id not in found.ids:
        raise NotFoundError(
            f"There is no story {story_id[:100]!r} in this period and filter. List the stories.", "story_not_found"
        )
    return listing.members(live, found.members[found.ids.index(story_id)], request)


def described(live: LiveCollection, found: Found, stories: Ints, max_ids: int) -> list[dict[str, Any]]:
    """These stories as a response has them."""
    typical = found.subset.ids(found.stories.typical[stories])
    labels = headlines.of(live, typical)
    return [
        {
            "id": found.ids[story],
            "label": labels.get(id_, ""),
            "size": len(found.members[story]),
            **_dates(found.keys[found.stories[story]], found.times[found.stories[story]]),
            "ids": found.members[story][:max_ids],
        }
        for story, id_ in zip(stories.tolist(), typical, strict=True)
    ]


def thresholds(live: LiveCollection, snapshot: Snapshot) -> Thresholds:
    return memoized(live, "thresholds", 0 if snapshot.built else snapshot.change, None, lambda: Thresholds.of(snapshot))


def _find(live: LiveCollection, snapshot: Snapshot, conditions: Conditions) -> Found:
    subset = Subset.of(snapshot, conditions)
    keys = subset.numbers(DATE_FIELD)
    times = times_of(keys, live.zone)
    stories = find_stories(subset, times, thresholds(live, snapshot))
    flat = subset.ids(stories.members)
    groups = [flat[start:end] for start, end in pairwise(stories.offsets.tolist())]
    return Found(subset, stories, group_ids.assign(live, "s", groups), groups, keys, times)


def _dates(keys: Times, times: Times) -> dict[str, Any]:
    """The times ascend, with the unknown ones last."""
    times = times[~np.isnan(times)]
    if not len(times):
        return {"first": None, "last": None, "timeline": []}
    first, last = float(keys[0]), float(keys[len(times) - 1])
    length = times[-1] - times[0]
    slices = min(_SLICES, 1 + round(length / (DAY if first > DAYS else HOUR)))
    counts = np.bincount(((times - times[0]) * slices // (length + 1)).astype(int), minlength=slices)
    return {"first": spelt(first), "last": spelt(last), "timeline": counts.tolist()}
