"""An XML element as the values that JSON would give."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from nearkin.inputs.markup import BLOCK_TAGS
from nearkin.inputs.tables import Record

_MARKUP = {"p", "div", "br", "b", "i", "em", "strong", "span", "ul", "ol", "pre", "blockquote"}
# Databases and search engines write <field name="title">.
_GENERIC_TAGS = {"field", "column", "col", "property", "attribute", "value", "str", "int", "long", "date", "arr"}


def local_name(tag: str) -> str:
    """A name without its namespace prefix."""
    return tag.rpartition(":")[2]


def children(element: Element, tag: str) -> list[Element]:
    """The children of this name, prefix included. ElementTree's own paths would take the prefix for a namespace."""
    return [child for child in element if child.tag == tag]


def first_text(element: Element, *tags: str) -> str:
    """The text of the first of these children that has any."""
    return next(filter(None, (text_of(child) for tag in tags for child in children(element, tag))), "")


def text_of(element: Element) -> str:
    """All the text inside an element, with a line for each block of XHTML."""
    return "".join(_pieces(element)).strip()


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        yield from _pieces(child)
        yield "\n" if local_name(child.tag) in BLOCK_TAGS else ""
        yield child.tail or ""


def record_of(element: Element) -> Record:
    """An element's attributes and children by name. Children of one name become a list."""
    values: dict[str, list[Any]] = defaultdict(list)
    for child in element:
        key, attributes = local_name(child.tag), _attributes(child)
        if key in _GENERIC_TAGS:
            key = attributes.pop("name", key)
        if _holds_text(child):
            values[key].append(text_of(child))
            for name, value in attributes.items():
                values[f"{key}.{name}"].append(value)
        elif len({each.tag for each in child}) == 1 and not attributes and _is_list(key, child):
            values[key].append([text_of(each) if _holds_text(each) else record_of(each) for each in child])
        else:
            values[key].append(record_of(child))
    own: Record = _attributes(element)
    if text := (element.text or "").strip():
        own["text"] = text
    return own | {key: found if len(found) > 1 else found[0] for key, found in values.items()}


def _attributes(element: Element) -> dict[str, str]:
    return {local_name(name): value for name, value in element.items() if not name.startswith(("xmlns", "xsi:"))}


def _holds_text(element: Element) -> bool:
    mixed = (element.text or "").strip() or any((child.tail or "").strip() for child in element)
    return bool(mixed) or all(local_name(child.tag) in _MARKUP for child in element)


def _is_list(key: str, element: Element) -> bool:
    """Whether this is like <tags><tag/><tag/></tags>, which must give the same key however many items it has."""
    item = local_name(element[0].tag)
    return item in ("item", "value", "str") or key.lower().startswith(item.lower()[:-1] or item)
