"""One mail message: its headers, its text, and the part of a reply that its writer wrote."""

import codecs
import re
from email import errors
from email.header import Header, decode_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from typing import NamedTuple

from nearkin.inputs.decoding import MARK, detect
from nearkin.inputs.markup import read_html
from nearkin_engine.text.layout import own_words

_QUOTED_HTML = "blockquote, .gmail_quote, .gmail_signature, .moz-cite-prefix, .moz-signature, .yahoo_quoted"
_TRUNCATED = (errors.CloseBoundaryNotFoundDefect, errors.StartBoundaryNotFoundDefect, errors.InvalidBase64LengthDefect)


class Mail(NamedTuple):
    """A message's headers. Ids come without their angle brackets, and `date` is ISO 8601 or empty."""

    id: str
    parents: list[str]
    subject: str
    sender: str
    recipients: str
    date: str
    automatic: bool


def headers(message: Message, encoding: str | None) -> Mail:
    """The headers that tickets are made of."""

    def header(name: str) -> str:
        return _header(message.get(name, ""), encoding or message.get_content_charset())

    try:
        date = parsedate_to_datetime(header("date")).isoformat()
        date += "+00:00" if header("date").endswith("-0000") else ""
    except ValueError, OverflowError:
        date = ""
    parents = re.findall(r"<([^<>]+)>", f"{header('references')} {header('in-reply-to')}")
    return Mail(
        id=header("message-id").strip("<> "),
        parents=parents or header("in-reply-to").split()[:1],
        subject=header("subject"),
        sender=(parseaddr(str(message.get("from", "")))[1] or header("from")).lower(),
        recipients=header("to"),
        date=date,
        automatic=header("auto-submitted").lower().startswith("auto-replied"),
    )


def _header(value: str | Header, charset: str | None) -> str:
    """A header's words. `charset` is that of raw bytes in it, which the standard forbids and mail programs send."""
    value = re.sub(r"\r?\n", "", value) if isinstance(value, str) else value
    try:
        parts = decode_header(value)
    except errors.HeaderParseError:
        parts = [(str(value), None)]
    words = (
        part if isinstance(part, str) else _decode(part, charset if stated == "unknown-8bit" else stated)
        for part, stated in parts
    )
    return " ".join("".join(words).split())


def _decode(data: bytes, charset: str | None) -> str:
    try:
        # These two are for domain names, and take quadratic time.
        if codecs.lookup(charset or "ascii").name in ("idna", "punycode"):
            raise LookupError(charset)
        return data.decode(charset or "ascii")
    except LookupError, ValueError:
        return data.decode(detect(data) or "utf-8", MARK)


def body(message: Message, encoding: str | None, *, reply: bool = False) -> str:
    """The text; of a reply, without its quotation and signature. Raises ValueError for a truncated message."""
    text = _text(message, encoding, reply).replace("\r\n", "\n").strip()
    if any(isinstance(defect, _TRUNCATED) for part in message.walk() for defect in part.defects):
        raise ValueError("a part of the message is cut short; the file may be truncated")
    return own_words(text) or text if reply else text


def _text(part: Message, encoding: str | None, reply: bool) -> str:
    payload = part.get_payload()
    if isinstance(payload, list):
        children = [child for child in payload if isinstance(child, Message)]
        if part.get_content_subtype() == "alternative":
            children.sort(key=lambda child: child.get_content_type() != "text/plain")
            return next(filter(str.strip, (_text(child, encoding, reply) for child in children)), "")
        return "\n\n".join(filter(None, (_text(child, encoding, reply).strip() for child in children)))
    if part.get_content_type() not in ("text/plain", "text/html") or part.get_content_disposition() == "attachment":
        return ""
    data = part.get_payload(decode=True)
    text = _decode(data, part.get_content_charset() or encoding) if isinstance(data, bytes) else ""
    if part.get_content_subtype() == "html" and "\udcff" not in text:
        return read_html(text, without=_QUOTED_HTML if reply else "")[1]
    return text


def attachments(message: Message) -> list[str]:
    """The names of the attached files."""
    return [_header(name, None) for part in message.walk() if (name := part.get_filename())]
