"""Lasting ids for stories and incidents, which are found afresh for each request.

The database records the id under which each document was first shown. A group takes the id that most of its members
have, so it keeps its id as it grows, loses documents, is seen through another period, or is rebuilt.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import Literal

from xxhash import xxh3_64_intdigest

from nearkin.search.live import LiveCollection
from nearkin.store import stories

_ID_BITS = 56


def assign(live: LiveCollection, prefix: Literal["s", "i"], groups: Sequence[Sequence[str]]) -> list[str]:
    """Distinct ids for disjoint groups of documents' ids. A new one derives from its group's first document, so
    workers that see the same groups agree.
    """
    members = [[xxh3_64_intdigest(id_.encode(), ord(prefix)) >> 1 for id_ in group] for group in groups]
    known = stories.recorded(live.database, live.collection_id, [member for group in members for member in group])
    claims = sorted(
        (-votes, group, number)
        for group, own in enumerate(members)
        for number, votes in Counter(known[member] for member in own if member in known).items()
    )
    numbers: dict[int, int] = {}
    taken: set[int] = set()
    for _, group, number in claims:
        if group not in numbers and number not in taken:
            numbers[group] = number
            taken.add(number)
    for group, own in enumerate(members):
        if group not in numbers:
            candidates = (xxh3_64_intdigest(own[0].to_bytes(8), salt) >> 64 - _ID_BITS for salt in count())
            numbers[group] = next(number for number in candidates if number not in taken)
            taken.add(numbers[group])
    new = {member: numbers[group] for group, own in enumerate(members) for member in own if member not in known}
    stories.record(live.database, live.collection_id, new)
    return [f"{prefix}{numbers[group]:0{_ID_BITS // 4}x}" for group in range(len(groups))]
