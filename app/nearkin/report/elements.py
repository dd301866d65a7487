"""Markup is built as a tree, whose serialiser escapes every text and attribute."""

from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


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


def document(title: str, *content: Element) -> str:
    """A whole HTML file, which has no script and loads nothing."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", files(__package__).joinpath("report.css").read_text(encoding="utf-8")),
    )
    return (
        f"<!doctype html>\n{tostring(tag('html', head, tag('body', *content), lang='en'), 'unicode', method='html')}\n"
    )
