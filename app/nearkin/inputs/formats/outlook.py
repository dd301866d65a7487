"""Outlook's `.msg` files, turned into ordinary mail messages."""

import struct
from email.message import Message
from email.utils import format_datetime, formataddr

import olefile
import oxmsg
from compressed_rtf import decompress
from oxmsg.storage import Storage
from striprtf.striprtf import rtf_to_text

from nearkin.inputs.sources import File

# Property ids, from Microsoft's [MS-OXPROPS].
_HEADERS = {"Message-ID": 0x1035, "In-Reply-To": 0x1042, "References": 0x1039}
_SENDER_ADDRESS, _DELIVERED, _RTF = 0x5D01, 0x0E06, 0x1009
_DAMAGED = (OSError, ValueError, LookupError, ArithmeticError, AttributeError, TypeError, RecursionError, struct.error)


def _open(file: File) -> olefile.OleFileIO:
    # olefile follows a chain of sectors for as long as the header says, even round a loop.
    if max(struct.unpack("<44xI16xI4xI", file.head(76))) * 512 > file.path.stat().st_size:
        raise ValueError("its parts are larger than the file")
    return olefile.OleFileIO(file.path, raise_defects=olefile.DEFECT_INCORRECT)


def is_message(file: File) -> bool:
    """Whether a compound file is a message. An old Excel workbook is a compound file too."""
    try:
        with _open(file) as ole:
            return bool(ole.exists("__properties_version1.0"))
    except _DAMAGED:
        return False


def load(file: File) -> Message:
    """The message, with its attachments' names but not their contents. Raises ValueError if it is damaged."""
    try:
        with _open(file) as ole:
            # The library loads every stream, and streams that share their sectors could make a small file huge.
            if sum(entry.size for entry in ole.direntries[1:] if entry) > file.path.stat().st_size:
                raise ValueError("its parts are larger than the file")
            # `Message.load` would open the file leniently, and read a truncated one as far as it goes.
            return _converted(oxmsg.Message(Storage.from_ole(ole)))
    except _DAMAGED as error:
        raise ValueError(f"the Outlook message is damaged or truncated ({error})") from None


def _converted(source: oxmsg.Message) -> Message:
    properties = source.properties
    sent = source.sent_date or properties.date_prop_value(_DELIVERED)
    headers = {name: properties.str_prop_value(id_) for name, id_ in _HEADERS.items()} | {
        "Subject": source.subject,
        "From": properties.str_prop_value(_SENDER_ADDRESS) or source.sender,
        "To": ", ".join(
            formataddr(("", each.email_address)) for each in source.recipients if each.email_address.isascii()
        ),
        "Date": format_datetime(sent) if sent else None,
        "Auto-Submitted": None,  # Only the original headers have it.
    }
    transport = {name.lower(): value for name, value in source.message_headers.items()}
    message = Message()
    for name, value in headers.items():
        if found := (value or transport.get(name.lower()) or "").rstrip("\0"):
            message[name] = found
    message["Content-Type"] = "multipart/mixed"
    message.attach(_body(source))
    for attachment in source.attachments:
        message.attach(part := Message())
        part.add_header("Content-Disposition", "attachment", filename=(attachment.file_name or "").rstrip("\0"))
    return message


def _body(source: oxmsg.Message) -> Message:
    text, subtype = (source.body or "").rstrip("\0"), "plain"
    if not text.strip() and (html := source.html_body):
        text, subtype = html, "html"
    elif not text.strip() and (packed := source.properties.binary_prop_value(_RTF)):
        try:
            text = rtf_to_text(decompress(packed).decode("latin-1"), errors="replace")  # type: ignore[no-untyped-call]
        except Exception as error:  # The decompressor raises nothing narrower.
            raise ValueError(error) from None
    part = Message()
    part["Content-Type"] = f"text/{subtype}"
    part.set_payload(text, "utf-8")
    return part
