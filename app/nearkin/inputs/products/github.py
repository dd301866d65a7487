"""GitHub's webhooks for issues, pull requests and discussions."""

from nearkin.inputs.products.adapted import Adapted, object_at
from nearkin.inputs.tables import Record


def from_webhook(body: Record) -> Adapted | None:
    """The issue alone, without the repository and the sender. An event about a comment carries its issue too."""
    issue = object_at(body, "issue") or object_at(body, "pull_request") or object_at(body, "discussion")
    if "action" not in body or not {"number", "title"} <= issue.keys():
        return None
    return Adapted({"html_url": None} | issue, deleted=body["action"] == "deleted" and "comment" not in body)
