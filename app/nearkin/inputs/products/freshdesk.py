"""Freshdesk's automation webhooks."""

from nearkin.inputs.products.adapted import Adapted, object_at
from nearkin.inputs.tables import Record


def from_webhook(body: Record) -> Adapted | None:
    """The placeholders `ticket_id`, `ticket_status` and so on are the export's `id` and `status`."""
    values = object_at(body, "freshdesk_webhook", "ticket") or object_at(body, "freshdesk_webhook")
    record = {key.removeprefix("ticket_"): value for key, value in values.items() if key != "triggered_event"}
    return Adapted(record) if record else None
