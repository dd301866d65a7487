"""The readable text of an HTML page or mail."""

import re

from selectolax.lexbor import LexborHTMLParser

_UNSEEN = "head, script, style, template, noscript"
_BLOCKS = "p, div, br, li, tr, h1, h2, h3, h4, h5, h6, pre, blockquote, section, article, header, footer, dt, dd, hr"
_BREAK = "\u2029"


def read_html(html: str, *, without: str = "") -> tuple[str, str]:
    """The title and the text, a line for each block. `without` is a CSS selector of more parts to leave out."""
    tree = LexborHTMLParser(html)
    heading = tree.css_first("title") or tree.css_first("h1")
    title = " ".join(heading.text().split()) if heading else ""
    for node in reversed(tree.css(f"{_UNSEEN}, {without}" if without else _UNSEEN)):
        node.decompose()
    for node in tree.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    for node in tree.css("td, th"):
        node.insert_after(" ")
    blocks = (tree.body.text() if tree.body else "").split(_BREAK)
    return title, "\n".join(filter(None, (re.sub(r"\s+", " ", block).strip() for block in blocks)))
