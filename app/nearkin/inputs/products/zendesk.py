"""Zendesk's webhooks, and its exports, which keep a row for each ticket that was deleted."""

import re
from collections.abc import Iterator

from nearkin.inputs.columns.names import unwrapped
from nearkin.inputs.products.adapted import Adapted, object_at
from nearkin.inputs.tables import Block, Place, Record, Table

_OWN_COLUMNS = {"via", "via.channel", "raw_subject", "requester_id", "submitter_id", "generated_timestamp"}
_OWN_COLUMNS |= {"ticket_form_id", "has_incidents", "collaborator_ids"}
_FRESHDESK_COLUMNS = {"responder_id", "fr_due_by", "description_text"}
_TICKET_URL = re.compile(r"\.zendesk\.com/|/api/v2/tickets/\d+\.json$")
_ENVELOPE = {"audit", "users", "groups", "organizations", "current_user", "account", "event", "action", "timestamp"}


def from_ticket(body: Record) -> Adapted | None:
    """`{"ticket": {…}}`, as the API answers and triggers send. A new ticket has its description in `comment`."""
    ticket = object_at(body, "ticket")
    if not ticket.keys() & {"subject", "title", "description", "status"} or body.keys() & {"title", "text"}:
        return None
    record = {key: value for key, value in body.items() if key != "ticket" and key not in _ENVELOPE} | ticket
    if "id" not in ticket and "description" not in ticket and (comment := object_at(record, "comment")):
        record["description"] = comment.get("body") or comment.get("html_body")
        del record["comment"]
    return Adapted(record, deleted=ticket.get("status") == "deleted" and "text" not in ticket)


def from_event(body: Record) -> Adapted | None:
    """An event webhook, which writes `OPEN` where the API has `open`."""
    event = str(body.get("type"))
    if not event.startswith("zen:event-type:ticket."):
        return None
    record = dict(object_at(body, "detail"))
    for key in ("status", "priority", "type"):
        if isinstance(record.get(key), str):
            record[key] = record[key].lower()
    for key, value in record.items():
        if key.endswith("_id") and key != "external_id" and re.fullmatch(r"[1-9][0-9]{0,17}", str(value)):
            record[key] = int(value)
    return Adapted(record, deleted=event.endswith("_deleted") or record.get("status") == "deleted")


def deleted_rows(table: Table, block: Block) -> Iterator[Place]:
    """The locations of the rows that stand for deleted Zendesk tickets. Another source's statuses mean nothing here."""
    columns = {unwrapped(key): cells for key, cells in block.columns.items()}
    if "status" not in columns:
        return
    names = set(map(unwrapped, table.names))
    wrapped = table.wrapper in ("tickets", "ticket") and "subject" in names
    is_zendesk = (wrapped or not names.isdisjoint(_OWN_COLUMNS)) and names.isdisjoint(_FRESHDESK_COLUMNS)
    for index, status in enumerate(columns["status"]):
        if status in ("deleted", "Deleted", "DELETED") and (
            is_zendesk or ("url" in columns and _TICKET_URL.search(str(columns["url"][index])))
        ):
            yield block.locations[index]
