"""Markup is built as a tree, whose serialiser escapes every text and attribute."""

from xml.etree.ElementTree import Element


def tag(name: str, /, *content: Element | str, **attributes: object) -> Element:
    """An element that holds a text or other elements. `class_` is `class`, and `text_anchor` is `text-anchor`."""
    element = Element(name)
    for key, value in attributes.items():
        element.set(key.rstrip("_").replace("_", "-"), f"{value:.1f}" if isinstance(value, float) else str(value))
    for part in content:
        if isinstance(part, str) and len(element):
            element[-1].tail = (element[-1].tail or "") + part
        elif isinstance(part, str):
            element.text = (element.text or "") + part
        else:
            element.append(part)
    return element
