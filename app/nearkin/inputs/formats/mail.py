"""Mailboxes and `.eml` files, in which a thread is a ticket and the replies to it are its answer."""

import codecs
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple

from nearkin.documents import dates
from nearkin.inputs.decoding import open_text
from nearkin.inputs.formats import messages
from nearkin.inputs.formats.mime import load_message
from nearkin.inputs.options import InputOptions
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import Records, Table, record_blocks

_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From (?:\S* .*\d:\d\d.*|\S*@\S*|-|MAILER-DAEMON) *\r?\n")
"""The line that starts a message in an mbox. A sentence that starts with "From" is no such line."""

_LABELS = {"id": "Message-ID", "title": "Subject", "text": "first message", "answer": "replies", "date": "Date"}
_HEADER = re.compile(rb"[\w-]+:")
_LONGEST_SEPARATOR = 400
_ROWS_PER_MESSAGE = 4
"""A message costs about as much as this many rows of a table."""
# A mailing list puts its name in brackets before the subject, and before or after a reply's "Re:".
_LIST_TAG = re.compile(r"\[[^\[\]]{1,60}\] *(?=(?:re|aw): )", re.IGNORECASE)
_REPLY_PREFIX = re.compile(r"(?:(?:re|aw|ats|отв|ответ)(?:\[\d+\])?: *)+", re.IGNORECASE)


class _Entry(NamedTuple):
    """Where a message lies, and its headers. Bodies are read again when their thread is written."""

    file: File
    start: int
    end: int
    place: str
    mail: messages.Mail


def mail_table(source: str, files: Sequence[File], options: InputOptions) -> Table:
    """A row for each thread, whichever of the files its messages are in."""
    table = Table(Reading(source, "mail", skip_bad_rows=options.skip_bad_rows), typed=True, labels=_LABELS)
    table.blocks = record_blocks(table, _records(files, table, options.encoding))
    return table


def _records(files: Sequence[File], table: Table, encoding: str | None) -> Records:
    entries = []
    for file in map(_as_sent, files):
        if file.cut_at:
            table.reading.reject(f"{file.member}, line {file.cut_at}", "the compressed file is truncated")
        spans = []
        for span in _spans(file):
            file.budget.spend("rows", _ROWS_PER_MESSAGE)
            spans.append(span)
        for number, (start, end) in enumerate(spans, 1):
            place = f"{file.member}, message {number}" if len(files) > 1 else f"message {number}"
            try:
                mail = messages.headers(load_message(file, start, end), encoding)
            except RecursionError:
                table.reading.reject(place, "the brackets in its sender's address are nested too deep")
            except ValueError as error:
                table.reading.reject(place, str(error))
            else:
                entries.append(_Entry(file, start, end, place, mail))
    threads = _threads(entries)
    table.reading.notes.append(f"Messages: {len(entries):,}. Threads: {len(threads):,}.")
    for index, thread in enumerate(threads):
        table.done = index / len(threads)
        try:
            record = _ticket(thread, encoding)
        except ValueError as error:
            table.reading.reject(thread[0].place, str(error))
        else:
            yield thread[0].place, record, sum(entry.end - entry.start for entry in thread)


def _as_sent(file: File) -> File:
    """The file, or a copy with mail's own line ends and bytes if an editor has saved it as UTF-16 or with CR."""
    head = file.head()
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if file.is_compound or not (is_wide or (b"\r" in head[:-1] and b"\n" not in head)):
        return file
    encoding = "utf-16" if is_wide else "latin-1"
    descriptor, path = tempfile.mkstemp(dir=file.scratch)
    with (
        open_text(file.path, encoding) as text,
        open(descriptor, "w", encoding="utf-8" if is_wide else encoding, errors="surrogateescape") as copy,
    ):
        shutil.copyfileobj(text, copy)
    return replace(file, path=Path(path))


def _spans(file: File) -> Iterator[tuple[int, int]]:
    """The byte range of each message."""
    if file.is_compound or not _SEPARATOR.match(file.head().lstrip()):
        yield 0, file.path.stat().st_size
        return
    start, position, separator = None, 0, None
    with file.path.open("rb") as stream:
        for line in stream:
            if separator is not None and _HEADER.match(line):
                if start is not None:
                    yield start, separator
                start = position
            separator = position if _SEPARATOR.match(line[:_LONGEST_SEPARATOR]) else None
            position += len(line)
    yield start or 0, position


def _threads(entries: list[_Entry]) -> list[list[_Entry]]:
    """The messages by thread, each once. A thread starts with the message that answers none of the others."""
    links: dict[str, str] = {}

    def root(key: str) -> str:
        while (parent := links.setdefault(key, key)) != key:
            links[key] = links.setdefault(parent, parent)
            key = links[key]
        return key

    def key_of(entry: _Entry) -> str:
        return entry.mail.id or f"{entry.file.name} {entry.start}"

    entries = sorted(entries, key=lambda entry: dates.span(entry.mail.date, UTC) or (float("inf"),))
    asked: dict[tuple[str, str], str] = {}
    for entry in entries:
        mail, key = entry.mail, key_of(entry)
        parents = mail.parents
        tag = _LIST_TAG.match(mail.subject)
        if not (prefix := _REPLY_PREFIX.match(mail.subject, tag.end() if tag else 0)):
            asked[mail.subject.casefold(), mail.sender] = key
        elif not parents:
            # With no references, "Re:" answers the latest message of that subject from one of the people involved.
            subject = (mail.subject[: prefix.start()] + mail.subject[prefix.end() :]).casefold()
            people = [*(word for word in re.split(r"[\s<>,]+", mail.recipients.lower()) if "@" in word), mail.sender]
            parents = [asked[subject, person] for person in people if (subject, person) in asked][:1]
        for parent in parents:
            links[root(key)] = root(parent)

    threads: dict[str, dict[tuple[str, str, str], _Entry]] = {}
    for entry in entries:
        key = key_of(entry)
        threads.setdefault(root(key), {}).setdefault((key, entry.mail.date, entry.mail.subject), entry)
    return [_root_first(list(thread.values())) for thread in threads.values()]


def _root_first(thread: list[_Entry]) -> list[_Entry]:
    """The thread with its opening message first, even if a wrong clock dates a reply before it."""
    ids = {entry.mail.id for entry in thread}
    first = next((entry for entry in thread if ids.isdisjoint(entry.mail.parents)), thread[0])
    return [first, *(entry for entry in thread if entry is not first)]


def _ticket(thread: list[_Entry], encoding: str | None) -> dict[str, Any]:
    first, *later = thread
    opening = load_message(first.file, first.start, first.end)
    answers: list[str] = []
    follow_ups: list[str] = []
    for entry in later:
        words = messages.body(load_message(entry.file, entry.start, entry.end), encoding, reply=True)
        answering = not entry.mail.automatic and not (entry.mail.sender and entry.mail.sender == first.mail.sender)
        if words:
            (answers if answering else follow_ups).append(words)
    record = {
        "id": first.mail.id,
        "title": first.mail.subject,
        "text": messages.body(opening, encoding),
        "answer": "\n\n".join(answers),
        "date": first.mail.date,
        "from": first.mail.sender,
        "to": first.mail.recipients,
        "folder": "/".join(first.file.member.parts[:-1]),
        "attachments": messages.attachments(opening),
        "follow_ups": follow_ups,
    }
    return {key: value for key, value in record.items() if value or key in ("id", "text")}
