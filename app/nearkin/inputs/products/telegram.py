"""The JSON and HTML exports of Telegram Desktop, of one chat or of a whole account."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from nearkin.inputs.markup import parse_html
from nearkin.inputs.products.adapted import Adapted
from nearkin.inputs.tables import Record

CHAT_LISTS = ("chats.list.item", "left_chats.list.item")
"""The ijson prefixes of the chats in the export of a whole account."""


def from_message(message: Record) -> Adapted | None:
    """Formatted text is a list of strings and objects, which `text_entities` repeats."""
    text = message.get("text")
    if message["type"] not in ("message", "service") or not (isinstance(text, list) or "text_entities" in message):
        return None
    record = {key: value for key, value in message.items() if key not in ("text_entities", "date_unixtime")}
    if isinstance(text, list):
        record["text"] = "".join(str(piece.get("text", "") if isinstance(piece, dict) else piece) for piece in text)
    if "title" in record:
        # It is the name of a song, or the chat's new name.
        record["attachment.title"] = record.pop("title")
    if "date_unixtime" in message:
        # `date` is in the exporting computer's time zone, which the file does not name.
        record["date"] = message["date_unixtime"]
    return Adapted(record)


def chat_of_each_message(events: Iterable[tuple[str, str, Any]], messages: str) -> Iterator[Record]:
    """The id and the name of the chat, once for each value at the prefix `messages`."""
    chats = messages.removesuffix(".messages.item")
    chat: Record = {}
    for prefix, event, value in events:
        if prefix == messages and event not in ("map_key", "end_map", "end_array"):
            yield chat
        elif prefix == chats and event == "start_map":
            chat = {}
        elif prefix in (f"{chats}.id", f"{chats}.name"):
            chat[prefix.rpartition(".")[2]] = value


def in_chat(message: Any, chat: Record) -> Any:
    """A message with an id that is unique in the account. Telegram's own start again in each channel."""
    if not isinstance(message, dict):
        return message
    return message | {"id": f"{chat.get('id')}/{message.get('id')}", "chat": chat.get("name")}


def is_html_export(html: str) -> bool:
    """Whether a page is one of a chat's `messages.html` files."""
    return '<div class="history">' in html and 'class="message default' in html


def from_html(html: str, folder: PurePosixPath) -> list[Record]:
    """The page's messages. Each chat of an account has a folder, which goes into its messages' ids."""
    records: list[Record] = []
    author = ""
    for message in parse_html(html).css("div.history > div.message.default"):
        for line_break in message.css("br"):
            line_break.replace_with("\n")
        text, date, name = (message.css_first(f"div.{part}") for part in ("text", "date", "from_name"))
        # A run of messages from one author names the author once.
        author = name.text(deep=False).strip() if name else author
        records.append(
            {
                "id": str(folder / (message.id or "").removeprefix("message")),
                "text": text.text().strip() if text else "",
                "date": date.attributes.get("title") if date else None,
                "from": author,
            }
        )
    return records
