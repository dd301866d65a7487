"""Zammad's webhooks, which send a ticket with the article that set the trigger off."""

from nearkin.inputs.products.adapted import Adapted, object_at
from nearkin.inputs.tables import Record

_RELATED = ("state", "priority", "group", "organization", "customer", "owner", "created_by", "updated_by")


def from_webhook(body: Record) -> Adapted | None:
    """The first article is the text, and an agent's later public one the answer. Any other changes neither."""
    ticket, article = object_at(body, "ticket"), object_at(body, "article")
    if not {"number", "title"} <= ticket.keys() or not ("article" in body or "article_count" in ticket):
        return None
    record = {"article_count": None} | ticket
    for key in _RELATED:
        if related := object_at(ticket, key):
            record[key] = related.get("name") or related.get("login") or related.get("email")
    ids, count = ticket.get("article_ids"), ticket.get("article_count")
    if isinstance(ids, list) and ids and article.get("id") in ids:
        is_first = article["id"] == min(ids, key=lambda id_: (len(str(id_)), str(id_)))
    else:
        is_first = count == 1 or (not count and article.get("sender") != "Agent")
    if words := article.get("body"):
        if is_first:
            record["body"] = words
        elif article.get("sender") == "Agent" and not article.get("internal"):
            record["answer"] = words
    return Adapted(record)
