"""RSS and Atom."""

from html import unescape
from xml.etree.ElementTree import Element

from nearkin.inputs.formats.xml_records import children, first_text, text_of
from nearkin.inputs.tables import Record

_TEXTS = ("content:encoded", "yandex:full-text", "full-text", "content", "description", "summary", "media:description")


def from_xml(item: Element) -> Record:
    """An item or entry. Of its texts the fullest is taken, and its address is the id if it has no other."""
    if prefix := item.tag.rpartition(":")[0]:
        for each in item.iter():
            each.tag = each.tag.removeprefix(f"{prefix}:")
    links = [each for each in children(item, "link") if each.get("rel", "alternate") == "alternate"]
    link = next((each.get("href") or text_of(each) for each in links), "")
    title = first_text(item, "title", "dc:title")
    is_html = any(each.get("type") == "html" for each in children(item, "title"))
    authors = [first_text(each, "name") or text_of(each) for each in item if each.tag in ("author", "dc:creator")]
    categories = [each.get("term") or text_of(each) for each in item if each.tag in ("category", "dc:subject")]
    texts = (first_text(each, *_TEXTS) for each in (item, *children(item, "media:group")))
    return {
        "id": first_text(item, "guid", "id") or item.get("rdf:about") or link,
        "title": unescape(title) if is_html else title,
        "text": next(filter(None, texts), ""),
        "date": first_text(item, "pubDate", "published", "dc:date", "issued", "updated"),
        "link": link,
        "author": ", ".join(authors),
        "category": categories,
    }
