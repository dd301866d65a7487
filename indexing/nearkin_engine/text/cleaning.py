"""What a writer said, without the markup, quoted replies and signature around it.

Each pattern runs in linear time, behind a test that plain prose passes in microseconds.
"""

import html
import re

_HIDDEN = re.compile(r"<(script|style|head)\b[^<>]*>(?:[^<]|<(?!/?\1\b))*+</\1\s*>|<!--(?:[^<>]|<(?!!--))*+>", re.I)
_QUOTE_EDGE = re.compile(r"(</?blockquote\b[^<>]*>)", re.I)
_BLOCK_TAG = re.compile(r"</?(?:br|p|div|li|tr|h[1-6]|hr|table|ul|ol|pre)\b[^<>]*>", re.I)
_TAG = re.compile(r"<(?:/?[a-z][\w:-]*+(?:\s*+/?|\s[^<>=]*+=[^<>]*+)|[!?][a-z][^<>]*+)>", re.I)
_WIKI_TAG = re.compile(r"\{(?:code|noformat|quote|panel|color)(?::[^{}\n]*+)?\}")
_BRACKET_TAG = re.compile(r"\[/?(?:[biu]|url|img|code|quote|color|size)(?:=[^\[\]\n]*+)?\]|\[cid:[^\[\]\s]*+\]", re.I)
_LINK_TARGET = re.compile(r"\]\([^\s()]*+\)")
_REPLY_PREFIX = re.compile(r"(?:(?:re|fwd?|aw|ats|отв|ответ|пересл)\s*:\s*)+", re.I)

_SENDER = r"(?:from|от|от кого|nuo|siuntėjas)"
_HEADER = rf"(?:{_SENDER}|sent|date|to|cc|subject|отправлено|дата|кому|копия|тема|išsiųsta|data|kam|tema)"
_MAIL_LINE = r"\n(?:[ \t]*+(?:>|--|__|\*?%s:)|(?<=:\n)|(?<=:\r\n))"
_MAIL_HINT = re.compile(_MAIL_LINE % _SENDER, re.I)
# Bytes have no case beyond ASCII, so any short label passes for a sender's.
_MAIL_HINT_IN_BYTES = re.compile((_MAIL_LINE % r"[^\n:]{2,14}+").encode())
_FORWARD = re.compile(
    r"[-\s]*+(?:(?:begin )?forwarded message|перес\w+ сообщение|начало пере\w+ \w+|persiųstas \w+)[-:\s]*+", re.I
)
_ORIGINAL = re.compile(r"-{2,}+\s*(?:original message|исходное сообщение|(?:pirminis|originalus) \w+)\s*-*+", re.I)
_SENDER_LINE = re.compile(rf"\*?{_SENDER}:", re.I)
_HEADER_LINE = re.compile(rf"\*?{_HEADER}:", re.I)
_WROTE = re.compile(r"(?:wrote|writes|писала?|\(а\)|пишет|rašė|>)\s?:$", re.I)
_STAMP = re.compile(r"@|\d:\d\d")
_FAREWELL = re.compile(
    r"(?:(?<=\n)|(?<=[.!?] ))[ \t]*+(?:"
    r"(?:(?:best|kind|warm|with best) )?regards|best wishes|(?:yours )?sincerely|с уважением|с наилучшими \w+"
    r"|pagarbiai|su pagarba)[ \t]*+[,\r\n]"
    r"|\n[ \t]*+(?:sent from my|get outlook for|отправлено (?:с|из) (?:моего|мобильн|iphone|ipad)|išsiųsta iš mano)"
    r"|\n[ \t]*+(?:thanks|thank you|cheers|best|спасибо|ačiū),\s*\n"
    r"(?-i:[A-ZА-ЯĄ-Ž])\w++(?: \w++){0,2}[ \t]*+(?:[\r\n]|$)",
    re.I,
)
_FAREWELL_HINTS = (
    "egards",
    "wishes",
    "incerely",
    "важением",
    "наилучшими",
    "agarb",
    ",\n",
    ",\r",
    "from my",
    "Outlook for",
)
_DEVICE_HINTS = ("тправлено ", "iš mano")
_SIGNS = b"<>&{]"
"""Markup has at least one of these."""
_WORD = re.compile(r"\w+")

_LONGEST_SIGNATURE = 1000
_LONGEST_ATTRIBUTION = 250
_LONGEST_COVER_NOTE = 10


def clean_title(title: str) -> str:
    title = _without_markup(title)
    prefix = _REPLY_PREFIX.match(title)
    return title[prefix.end() :] if prefix else title


def clean_text(text: str) -> str:
    """The writer's own words or, when a message only passes a quotation on, the quotation's."""
    return _without_farewell(text := _without_quotations(text)) or text


def without_quotations(utf8: bytes) -> bytes:
    """The same, but a farewell stays unless the text is laid out as mail. Enough for a snippet, and quicker."""
    if not (any(map(utf8.__contains__, _SIGNS)) or (b"\n" in utf8 and _MAIL_HINT_IN_BYTES.search(b"\n" + utf8))):
        return utf8
    cleaned = _without_quotations(text := utf8.decode())
    return utf8 if cleaned is text else cleaned.encode()


def _without_quotations(text: str) -> str:
    text = _without_markup(text)
    if not (text.startswith(">") or ("\n" in text and _MAIL_HINT.search("\n" + text))):
        return text
    own, quoted, forwarded = _split_message(text.replace("\r\n", "\n"))
    own = _without_farewell(own)
    if quoted and (not _WORD.search(own) or (forwarded and len(own.split()) <= _LONGEST_COVER_NOTE)):
        own = f"{own}\n{_without_farewell(quoted)}".strip()
    return own if _WORD.search(own) else text


def _without_markup(text: str) -> str:
    if "<" in text and _TAG.search(text):
        text = _TAG.sub("", _BLOCK_TAG.sub("\n", _mark_blockquotes(_HIDDEN.sub(" ", text))).replace("</t", " </t"))
    if "&" in text:
        text = html.unescape(text)
    if "{" in text:
        text = _WIKI_TAG.sub(" ", text)
    if "]" in text:
        text = _LINK_TARGET.sub("]", _BRACKET_TAG.sub(" ", text))
    return text


def _mark_blockquotes(markup: str) -> str:
    """Turns quoted mail into lines that start with ">". An article's pull quotes carry no such sign, and stay."""
    parts, depth = [], 0
    pieces = _QUOTE_EDGE.split(markup)
    for before, edge in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        parts.append("\n" + ("\n" + _BLOCK_TAG.sub("\n", before)).replace("\n", "\n> ") + "\n" if depth else before)
        if edge.startswith("</"):
            depth = max(0, depth - 1)
        elif depth or "cite" in edge or "quote" in edge[len("<blockquote") :] or not _is_article(before):
            depth += 1
    return " ".join(parts)


def _is_article(before: str) -> bool:
    return len(before) > _LONGEST_SIGNATURE // 2 and not _WROTE.search(_TAG.sub("", before[-500:]).strip())


def _split_message(text: str) -> tuple[str, str, bool]:
    """A message's own lines, its quoted ones, and whether it calls itself a forward."""
    lines = text.split("\n")
    filled = [(number, line.strip()) for number, line in enumerate(lines) if line.strip()]
    own: list[str] = []
    quoted: list[str] = []
    below_header = forwarded = signed = False
    left = len(text)
    for (number, line), (_, following) in zip(filled, [*filled[1:], (0, "")], strict=False):
        left -= len(line)
        short = len(line) <= _LONGEST_ATTRIBUTION
        attribution = short and _WROTE.search(line)
        if short and _FORWARD.fullmatch(line):
            below_header = forwarded = True
        elif attribution and following.startswith(">"):
            continue
        elif (
            (attribution and _STAMP.search(line))
            or (short and _ORIGINAL.fullmatch(line))
            or (_SENDER_LINE.match(line) and _HEADER_LINE.match(following))
        ):
            below_header = True
        elif below_header or line.startswith(">"):
            if not _HEADER_LINE.match(line := line.lstrip("> ")):
                quoted.append(line)
        elif line == "--" and (lines[number] == "-- " or left <= _LONGEST_SIGNATURE):
            signed = True
        elif not signed:
            own.append(line)
    return "\n".join(own), "\n".join(quoted), forwarded


def _without_farewell(text: str) -> str:
    tail = text[-_LONGEST_SIGNATURE:]
    if not any(map(tail.__contains__, _FAREWELL_HINTS + _DEVICE_HINTS)):
        return text
    farewell = _FAREWELL.search("\n" + tail if len(tail) == len(text) else " " + tail)
    return text[: max(0, len(text) - len(tail) + farewell.start() - 1)].rstrip() if farewell else text
