"""Keeps a collection's latest costly results until it changes, so that paging and polling compute them once."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, cast
from weakref import WeakKeyDictionary

from nearkin.search.live import LiveCollection

_KEPT = 4


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    version: int = -1
    results: dict[Hashable, Any] = field(default_factory=dict)


_slots: WeakKeyDictionary[LiveCollection, dict[str, _Slot]] = WeakKeyDictionary()


def memoized[Result](
    live: LiveCollection, kind: str, version: int, key: Hashable, compute: Callable[[], Result]
) -> Result:
    """Results of one kind are computed one at a time, and dropped when the `version` changes or the build does."""
    slot = _slots.setdefault(live, {}).setdefault(kind, _Slot())
    if slot.version == version and (known := slot.results.get((version, key))) is not None:
        return cast(Result, known)
    with slot.lock:
        if slot.version != version:
            slot.results, slot.version = {}, version
        if (version, key) not in slot.results:
            slot.results = dict([*slot.results.items()][1 - _KEPT :]) | {(version, key): compute()}
        return cast(Result, slot.results[version, key])
