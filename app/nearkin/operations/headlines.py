"""Documents' titles, cut to one line, as the labels of stories, incidents and points on the map."""

from collections.abc import Sequence

from nearkin.operations.clusters import clipped
from nearkin.search.live import LiveCollection
from nearkin.store import headlines

_LENGTH = 120


def of(live: LiveCollection, ids: Sequence[str]) -> dict[str, str]:
    """The start of the text stands in for a missing title. A document that has just been deleted is left out."""
    found = headlines.read(live.database, live.collection_id, ids, _LENGTH + 1)
    return {id_: " ".join(clipped(line, _LENGTH).split()) for id_, line in found.items()}
