"""WordPress's export, which is an RSS feed with more in it."""

from xml.etree.ElementTree import Element

from nearkin.inputs.formats.xml_records import children, first_text, text_of
from nearkin.inputs.products import feeds
from nearkin.inputs.tables import Record

_SITE_PARTS = ("attachment", "nav_menu_item", "revision", "custom_css", "customize_changeset", "oembed_cache")


def is_post(item: Element) -> bool:
    """Whether an item comes from WordPress's export, and not from an ordinary feed."""
    return any(child.tag.startswith("wp:") for child in item)


def why_no_document(item: Element) -> str | None:
    """The reason to skip an item, if it is a part of the site and not something written for it."""
    kind, status = first_text(item, "wp:post_type"), first_text(item, "wp:status")
    if kind in _SITE_PARTS or kind.startswith(("wp_", "acf-")):
        return f"it is a WordPress {kind}"
    return f"its WordPress status is {status}" if status in ("trash", "auto-draft") else None


def from_xml(item: Element) -> Record:
    """A post or page, with its approved comments."""
    record = feeds.from_xml(item)
    # A draft has no time in UTC yet.
    utc = first_text(item, "wp:post_date_gmt")
    date = f"{utc} UTC" if utc and not utc.startswith("0000") else first_text(item, "wp:post_date")
    terms = children(item, "category")
    comments = [each for each in children(item, "wp:comment") if first_text(each, "wp:comment_approved") == "1"]
    return record | {
        "id": first_text(item, "wp:post_id") or record["id"],
        "date": date or record["date"],
        "type": first_text(item, "wp:post_type"),
        "status": first_text(item, "wp:status"),
        "category": [text_of(term) for term in terms if term.get("domain") != "post_tag"],
        "tags": [text_of(term) for term in terms if term.get("domain") == "post_tag"],
        "comment": [first_text(comment, "wp:comment_content") for comment in comments],
    }
