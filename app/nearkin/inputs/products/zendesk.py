"""Zendesk's exports, which keep a row for each ticket that was deleted."""

import re
from collections.abc import Iterator

from nearkin.inputs.columns.names import unwrapped
from nearkin.inputs.tables import Block, Table

_OWN_COLUMNS = {"via", "via.channel", "raw_subject", "requester_id", "submitter_id", "generated_timestamp"}
_OWN_COLUMNS |= {"ticket_form_id", "has_incidents", "collaborator_ids"}
_FRESHDESK_COLUMNS = {"responder_id", "fr_due_by", "description_text"}
_TICKET_URL = re.compile(r"\.zendesk\.com/|/api/v2/tickets/\d+\.json$")


def deleted_rows(table: Table, block: Block) -> Iterator[int | str]:
    """The places of the rows that stand for deleted Zendesk tickets. Another source's statuses mean nothing here."""
    names = set(map(unwrapped, table.names))
    columns = {unwrapped(key): cells for key, cells in block.columns.items()}
    wrapped = table.wrapper in ("tickets", "ticket") and "subject" in names
    is_zendesk = (wrapped or not names.isdisjoint(_OWN_COLUMNS)) and names.isdisjoint(_FRESHDESK_COLUMNS)
    for index, status in enumerate(columns.get("status", ())):
        if status in ("deleted", "Deleted", "DELETED") and (
            is_zendesk or ("url" in columns and _TICKET_URL.search(str(columns["url"][index])))
        ):
            yield block.places[index]
