"""Removes HTML, wiki and forum markup from a text.

Each pattern runs in linear time, behind a test that plain prose passes in microseconds.
"""

import html
import re
from collections.abc import Callable

QUOTE_START, QUOTE_END = "\x0e", "\x0f"
"""Each stands on a line of its own, around what HTML marked as quoted mail."""

_BLOCKS = "br|p|div|li|tr|h[1-6]|hr|table|ul|ol|pre|blockquote|dt|dd|section|article|header|footer|figcaption"
_INLINE = (
    "a|abbr|b|base|big|body|caption|center|cite|code|col|colgroup|del|dl|em|figure|font|head|html|i|iframe|img|ins|kbd"
    r"|link|main|mark|meta|nav|q|s|samp|script|small|span|strike|strong|style|sub|sup|tbody|tfoot|thead|title|tt|u|wbr"
    r"|[ovw]:\w++"
)
_ATTRIBUTES = r"(?:\s*+/?|\s[^<>=]*+=[^<>]*+)>"
_IS_HTML = re.compile(rf"</(?:{_BLOCKS}|{_INLINE}|td)>|<(?:br|p|hr|li|img){_ATTRIBUTES}", re.I)
_HIDDEN = re.compile(r"<(script|style|head)\b[^<>]*+>(?:[^<]|<(?!/?\1\b))*+</\1\s*+>|<!--(?:[^<>]|<(?!!--))*+>", re.I)
_QUOTE_EDGE = re.compile(r"<(/?)blockquote\b([^<>]*+)>", re.I)
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS})(?=[\s/>])[^<>]*+>", re.I)
_CELL_TAG = re.compile(rf"</?t[dh]{_ATTRIBUTES}", re.I)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE}){_ATTRIBUTES}|<[!?][a-z][^<>]*+>", re.I)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}+(?![0-9])|#[xX][0-9a-fA-F]{1,6}+(?![0-9a-fA-F])|[a-zA-Z]\w{1,31}+(?=;));?")
_WIKI_TAG = re.compile(r"\{(?:code|noformat|quote|panel|color)(?::[^{}\n]*+)?\}")
_BRACKET_TAG = re.compile(r"\[/?(?:[biu]|url|img|code|quote|color|size)(?:=[^\[\]\n]*+)?\]|\[cid:[^\[\]\s]*+\]", re.I)
_LINK_TARGET = re.compile(r"\]\([^\s()]*+\)")
_ATTRIBUTION_END = re.compile(r"(?:wrote|writes|писала?|\(а\)|пишет|rašė|&gt;)\s?:(?:\s|<[^<>]*+>)*+$", re.I)

Replacement = str | Callable[[re.Match[str]], str]


def may_hold_markup(utf8: bytes) -> bool:
    return any(map(utf8.__contains__, b"<&{]"))


def without_markup(text: str) -> str:
    """Only the names of HTML count as tags, and only in a text that is HTML: `<VatNumber>` is a word."""
    return _cleaned(text, lambda pattern, new, text: pattern.sub(new, text))


def original_positions(text: str) -> list[int]:
    """For each character of `without_markup(text)`, and for its end, the offset in `text` that it came from."""

    def tracked(pattern: re.Pattern[str], new: Replacement, text: str) -> str:
        kept: list[int] = []
        at = 0

        def replacement(match: re.Match[str]) -> str:
            nonlocal at
            result = new if isinstance(new, str) else new(match)
            kept.extend([*positions[at : match.start()], *[positions[match.start()]] * len(result)])
            at = match.end()
            return result

        text = pattern.sub(replacement, text)
        positions[:at] = kept
        return text

    positions = list(range(len(text) + 1))
    _cleaned(text, tracked)
    return positions


def _cleaned(text: str, substitute: Callable[[re.Pattern[str], Replacement, str], str]) -> str:
    if "<" in text and _IS_HTML.search(text):
        text = substitute(_QUOTE_EDGE, _QuoteEdges(), substitute(_HIDDEN, " ", text))
        for pattern, new in ((_BLOCK_TAG, "\n"), (_CELL_TAG, " "), (_INLINE_TAG, "")):
            text = substitute(pattern, new, text)
    if "&" in text:
        text = substitute(_ENTITY, lambda match: html.unescape(match[0]), text)
    if "{" in text:
        text = substitute(_WIKI_TAG, " ", text)
    if "]" in text:
        text = substitute(_LINK_TARGET, "]", substitute(_BRACKET_TAG, " ", text))
    return text


class _QuoteEdges:
    """Marks the outermost blockquotes that are quoted mail. An article's pull quotes carry no such sign."""

    def __init__(self) -> None:
        self._depth = 0

    def __call__(self, edge: re.Match[str]) -> str:
        closing, attributes = edge.groups()
        if closing:
            depth, self._depth = self._depth, max(0, self._depth - 1)
            return f"\n{QUOTE_END}\n" if depth == 1 else "\n"
        if self._depth:
            self._depth += 1
        elif (
            "cite" in attributes
            or "quote" in attributes
            or _ATTRIBUTION_END.search(edge.string, max(0, edge.start() - 100), edge.start())
        ):
            self._depth = 1
            return f"\n{QUOTE_START}\n"
        return "\n"
