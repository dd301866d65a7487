"""The readable text of an HTML page or mail."""

import re
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

BLOCK_TAGS = {"p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote", "section"}
BLOCK_TAGS |= {"article", "header", "footer", "dt", "dd", "hr"}

MAX_TAGS = 500_000

_UNSEEN = "head, script, style, template, noscript"
_BREAK = "\u2029"
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+")
_SELF_CLOSING = re.compile(r"p|li|t[dhr]|d[dt]|option|[bh]r|img|input|meta|link|col|area|source|wbr|path")
_FORMATTING = re.compile(r"[abisu]|big|code|em|font|nobr|small|strike|strong|tt")
_MOST_STEPS = 200_000_000
_NODE_SIZE = 200


def _check_size(html: str) -> None:
    """Refuses markup that the parser would take minutes or gigabytes over.

    At each tag it may search all the open elements, and in each block it copies every formatting tag left open.
    """
    opened: dict[str, list[tuple[str, int]]] = defaultdict(list)
    alike: Counter[str] = Counter()
    depth = formatting = steps = 0
    for count, tag in enumerate(_TAG.finditer(html)):
        name = tag[2].lower()
        if not tag[1] and not _SELF_CLOSING.fullmatch(name):
            # HTML copies at most three tags that are alike, and a link ends the one before it.
            kind = name if name == "a" else tag[0]
            alike[kind] += 1
            size = len(tag[0]) + _NODE_SIZE if alike[kind] <= 3 and _FORMATTING.fullmatch(name) else 0
            opened[name].append((kind, size))
            depth, formatting = depth + 1, formatting + size
        elif tag[1] and opened[name]:
            kind, size = opened[name].pop()
            alike[kind] -= 1
            depth, formatting = depth - 1, formatting - size
        steps += depth + (formatting if name in BLOCK_TAGS else 0)
        if count > MAX_TAGS or steps > _MOST_STEPS:
            raise ValueError(f"its HTML has more than {MAX_TAGS:,} tags, or leaves thousands of them open")


def parse_html(html: str) -> LexborHTMLParser:
    """The tree of a page. Raises ValueError for markup past the limits."""
    from selectolax.lexbor import LexborHTMLParser

    _check_size(html)
    return LexborHTMLParser(html)


def read_html(html: str, *, without: str = "") -> tuple[str, str]:
    """The title and the text, a line for each block. Raises ValueError for markup past the limits.

    `without` is a CSS selector of more parts to leave out.
    """
    tree = parse_html(html)
    heading = tree.css_first("title") or tree.css_first("h1")
    title = " ".join(heading.text().split()) if heading else ""
    for node in reversed(tree.css(f"{_UNSEEN}, {without}" if without else _UNSEEN)):
        node.decompose()
    for node in tree.css(", ".join(BLOCK_TAGS)):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    for node in tree.css("td, th"):
        node.insert_after(" ")
    blocks = (tree.body.text() if tree.body else "").split(_BREAK)
    return title, "\n".join(filter(None, (re.sub(r"\s+", " ", block).strip() for block in blocks)))
