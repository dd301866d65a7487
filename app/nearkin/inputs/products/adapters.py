"""Recognising one product's JSON, such as a webhook's body, and giving the record that its exports would have."""

import re
from collections.abc import Callable

from nearkin.inputs.products import bugzilla, discourse, freshdesk, github, jira, servicenow, telegram, zammad, zendesk
from nearkin.inputs.products.adapted import Adapted
from nearkin.inputs.tables import Record

# Each adapter is tried only on records that have one of its keys. The first that knows the record is taken.
_ADAPTERS: tuple[tuple[set[str], Callable[[Record], Adapted | None]], ...] = (
    ({"ticket"}, zammad.from_webhook),
    ({"ticket"}, zendesk.from_ticket),
    ({"detail"}, zendesk.from_event),
    ({"freshdesk_webhook"}, freshdesk.from_webhook),
    ({"issue", "fields"}, jira.from_json),
    ({"issue", "pull_request", "discussion"}, github.from_webhook),
    ({"result", "number"}, servicenow.from_json),
    ({"comments"}, bugzilla.from_json),
    ({"post_stream"}, discourse.from_topic),
    ({"type"}, telegram.from_message),
)
_KEYS = frozenset(key for keys, _ in _ADAPTERS for key in keys)
_ENVELOPE = re.compile(r"^(?:result|detail|freshdesk_webhook|pull_request|discussion)\.")


def adapt(record: Record) -> Adapted | None:
    """The record as its product's exports have it, or None if it needs no change.

    Raises ValueError for a record that the product's adapter knows to be unusable.
    """
    if present := [key for key in _KEYS if key in record]:
        for keys, adapter in _ADAPTERS:
            if not keys.isdisjoint(present) and (adapted := adapter(record)):
                return adapted
    return None


def knows(record: Record) -> bool:
    """Whether the record is one product's, even if it is one that must be refused."""
    try:
        return adapt(record) is not None
    except ValueError:
        return True


def without_envelope(path: str) -> str:
    """A dotted path without the key under which a webhook or an API puts its one ticket."""
    return _ENVELOPE.sub("", path)
