"""Reads the layout of a message: whose words each line holds, and whether it is a header, a signature or a footer.

The rules go by shape where they can, so that they hold in any language. They only label lines, and remove nothing.
"""

import re
from enum import IntEnum

from nearkin_engine.text.markup import QUOTE_END, QUOTE_START


class Origin(IntEnum):
    """EMBEDDED text stands below mail headers that do not say whether it was forwarded or replied to."""

    WRITER = 0
    FORWARDED = 1
    EMBEDDED = 2
    HISTORY = 3


class Role(IntEnum):
    """A CLOSING is a farewell and the name below it. A SIGNATURE follows a `--` line. A FOOTER follows either."""

    BODY = 0
    HEADER = 1
    CLOSING = 2
    SIGNATURE = 3
    FOOTER = 4


Section = tuple[int, int, Origin, Role]
"""A start and an end in code points, and what lies between them."""

WRITER, FORWARDED, EMBEDDED, HISTORY = Origin
BODY, HEADER, CLOSING, SIGNATURE, FOOTER = Role

_LONGEST_MARKER = 250
_LONGEST_SIGNATURE_LINE = 70
_LONGEST_SIGNATURE = 1000
_LONGEST_FOOTER = 4000
_MOST_HEADERS = 12

_FIELD = re.compile(r"\*{0,2}([^\W\d_][\w-]{0,19}+(?: \w{1,12}+)?) ?\*{0,2}:\*{0,2}(?:\s++|$)")
_SENDERS = frozenset({"from", "от", "от кого", "nuo", "siuntėjas"})
_SUBJECTS = frozenset({"subject", "тема", "tema"})
_MAIL_LABELS = _SUBJECTS | {"sent", "date", "отправлено", "дата", "išsiųsta", "data"}
_TIME = re.compile(r"\d:\d\d")
_STAMP = re.compile(r"@|\d:\d\d|\b20\d\d\b")
_REPLY = re.compile(r"(?:re|aw|sv|ats|отв|ответ)\s?:", re.I)
_FORWARD = re.compile(r"(?:fwd?|wg|tr|пересл)\s?:", re.I)
_FORWARD_LINE = re.compile(
    r"[-\s]*+(?:(?:begin )?forwarded message|перес\w+ сообщение|начало пере\w+ \w+|persiųstas \w+)[-:\s]*+", re.I
)
_HISTORY_LINE = re.compile(
    r"-{2,}+\s*+(?:original message|исходное сообщение|(?:pirminis|pradinis|originalus) \w+)\s*+-*+|_{20,}+", re.I
)
_WROTE = re.compile(r"(?:wrote|writes|писала?|\(а\)|пишет|rašė|>)\s?:$", re.I)
_FAREWELL = (
    r"(?:(?:best|kind|warm|with best) )?regards|best wishes|(?:yours )?sincerely|с уважением|с наилучшими \w++"
    r"|pagarbiai|su pagarba"
)
_FAREWELL_LINE = re.compile(
    rf"(?:{_FAREWELL})\s*+(?:,|[.!]?$)"
    r"|(?:sent from my|get outlook for|отправлено (?:с|из)|išsiųsta iš)(?: \S++){1,3}$",
    re.I,
)
_INLINE_FAREWELL = re.compile(rf"[.!?] (?=(?:{_FAREWELL}) ?,)", re.I)
_CONTACT = re.compile(r"\+\d[\d ().-]{7}|\w@\w|www\.|\(\d{3,4}\) ?\d|\b(?:tel|phone|mob|тел|моб)\w{0,6}[.:]", re.I)
_POSTSCRIPT = re.compile(r"(?:p\.? ?){1,3}s\b|з\.?ы\b", re.I)
_MAIL_HINT = re.compile(
    rb"\n[ \t]*+(?:[>\x0e]|--|__|[^\n:]{2,14}+:[^\n]*+\n[^\n:]{2,24}+:|[^\n,]{3,40}+,\r?\n"
    rb"|[^\n:]{0,60}+(?<=\d):\d\d[^\n]{0,200}+(?:(?<=:)|(?<=:\r))\n)"
)


def may_be_mail(utf8: bytes) -> bool:
    """A quick test for headers, a quotation or a farewell line."""
    return b"\n" in utf8 and _MAIL_HINT.search(b"\n" + utf8) is not None


def sections(text: str) -> list[Section]:
    """The text in order, without its blank edges. Neighbouring lines of one kind make one section."""
    if "\n" not in text and not text.startswith(">"):
        return _with_inline_farewell(text, [(0, len(text), WRITER, BODY)])
    return _with_inline_farewell(text, _Reader(text).read())


def own_words(text: str) -> str:
    """A reply without the messages that it quotes and its `--` signature. Its layout and farewell stay."""
    kept: list[tuple[int, int]] = []
    signed = False
    for start, end, origin, role in sections(text):
        signed = role == SIGNATURE or (signed and role == FOOTER)
        if origin == WRITER and not signed:
            if kept and not text[kept[-1][1] : start].strip():
                start = kept.pop()[0]
            kept.append((start, end))
    return "\n\n".join(text[start:end].strip() for start, end in kept)


def _with_inline_farewell(text: str, found: list[Section]) -> list[Section]:
    """Splits a farewell from the end of the last line, where an export has joined a message's lines."""
    if found and found[-1][3] == BODY:
        start, end, origin, _ = found[-1]
        if farewell := _INLINE_FAREWELL.search(text, max(start, end - _LONGEST_MARKER), end):
            found[-1:] = (start, farewell.end(), origin, BODY), (farewell.end(), end, origin, CLOSING)
    return found


class _Reader:
    """One pass over the lines. Each rule looks only a few lines ahead, so the time is linear."""

    def __init__(self, text: str) -> None:
        self._raw = text.split("\n")
        self._lines = [line.strip() for line in self._raw]
        self._length = len(text)
        self._origin, self._role = WRITER, BODY
        self._written = 0
        """The characters in the body of the message that is being read."""
        self._announced = False
        """Whether the last line said that another message follows."""
        self._headers_until = 0

    def read(self) -> list[Section]:
        found: list[Section] = []
        end = -1
        in_blockquote = cited = False
        previous, last = "", None
        for number, line in enumerate(self._lines):
            start = end + 1
            end = start + len(self._raw[number])
            if not line:
                continue
            if line in (QUOTE_START, QUOTE_END):
                in_blockquote = line == QUOTE_START
                continue
            if in_blockquote:
                kind = HISTORY, BODY
            elif line[0] == ">":
                if previous[:1] != ">":
                    # "It shows this:" introduces an error message, which is part of what the writer says.
                    cited = previous.endswith(":") and last == (self._origin, BODY)
                kind = (self._origin if cited or self._origin == FORWARDED else HISTORY), BODY
            else:
                kind = self._classify(number, line, self._length - start)
            if kind == last:
                found[-1] = (found[-1][0], end, *kind)
            else:
                found.append((start, end, *kind))
            previous, last = line, kind
        return found

    def _classify(self, number: int, line: str, left: int) -> tuple[Origin, Role]:
        if number < self._headers_until or (":" in line[:40] and self._starts_headers(number)):
            return self._origin, _header_role(line)
        self._announced = False
        if len(line) <= _LONGEST_MARKER:
            if (":" in line or line[0] in "-_") and (kind := self._marker(number, line, left)):
                return kind
            if self._role == BODY:
                if self._written and left <= _LONGEST_FOOTER and self._starts_closing(number, line):
                    self._role = CLOSING
            elif _POSTSCRIPT.match(line):
                self._role = BODY
        if self._role == BODY:
            self._written += len(line)
        elif len(line) > _LONGEST_SIGNATURE_LINE or (not self._lines[number - 1] and line.count(" ") > 3):
            self._role = BODY if _POSTSCRIPT.match(line) else FOOTER
        return self._origin, self._role

    def _marker(self, number: int, line: str, left: int) -> tuple[Origin, Role] | None:
        """The kind of a line that starts a signature, or announces another message."""
        if line == "--" and (self._raw[number].startswith("-- ") or left <= _LONGEST_SIGNATURE):
            self._role = SIGNATURE
            return self._origin, SIGNATURE
        following = self._following(number)
        if _FORWARD_LINE.fullmatch(line):
            self._begin(FORWARDED)
        elif _HISTORY_LINE.fullmatch(line) and (line[0] != "_" or _FIELD.match(following)):
            self._begin(EMBEDDED)
        elif line[-1] == ":" and (_WROTE.search(line[-12:]) or _TIME.search(line)):
            if following[:1] in (">", QUOTE_START):
                return HISTORY, HEADER
            if not ("@" in line and _STAMP.search(line.replace("@", ""))) and not (
                _WROTE.search(line[-12:]) and ("@" in line or _TIME.search(line))
            ):
                return None
            self._begin(HISTORY)
        elif _TIME.search(line) and len(following) < 80 and _WROTE.search(following) and not _TIME.search(following):
            # Mail programs wrap a long "On Monday, someone wrote:" over two lines.
            return HISTORY, HEADER
        else:
            return None
        self._announced = True
        return self._origin, HEADER

    def _begin(self, origin: Origin) -> None:
        self._origin = HISTORY if self._origin == HISTORY else origin
        self._role, self._written = BODY, 0

    def _following(self, number: int) -> str:
        return next(filter(None, self._lines[number + 1 : number + 5]), "")

    def _starts_headers(self, number: int) -> bool:
        """Whether a run of `Label: value` lines starts here that has the labels of mail, or an address and a time."""
        fields: dict[str, str] = {}
        for line in self._lines[number : number + _MOST_HEADERS]:
            if not (field := _FIELD.match(line)) or field[1].lower() in fields:
                break
            fields[field[1].lower()] = line[field.end() : field.end() + _LONGEST_MARKER]
        if len(fields) < 2 - self._announced:
            return False
        values = " ".join(fields.values())
        if not (
            self._announced
            or (not _SENDERS.isdisjoint(fields) and (_STAMP.search(values) or not _MAIL_LABELS.isdisjoint(fields)))
            or (len(fields) > 2 and "@" in values and _TIME.search(values))
        ):
            return False
        if any(map(_FORWARD.match, fields.values())):
            self._begin(FORWARDED)
        elif not (self._announced and self._origin != EMBEDDED):
            self._begin(HISTORY if any(map(_REPLY.match, fields.values())) else EMBEDDED)
        self._headers_until, self._announced = number + len(fields), False
        return True

    def _starts_closing(self, number: int, line: str) -> bool:
        if len(line) > _LONGEST_SIGNATURE_LINE:
            return False
        if _FAREWELL_LINE.match(line):
            return True
        if line.count(" ") > 4 or self._written < 15:
            return False
        if line[-1] == ",":
            return _is_name(self._following(number), 1)
        if self._lines[number - 1]:
            return False
        block = self._lines[number : number + 7]
        block = block[: block.index("")] if "" in block else block
        return (
            len(block) > 1
            and (_is_name(line, 2) or _is_name(block[1], 2))
            and max(map(len, block)) <= _LONGEST_SIGNATURE_LINE
            and any(map(_CONTACT.search, block[1:]))
        )


def _is_name(line: str, fewest: int) -> bool:
    words = line[:_LONGEST_SIGNATURE_LINE].split()
    return fewest <= len(words) <= 3 and all(
        word[0].isupper() and word.replace("-", "").replace(".", "").isalpha() for word in words
    )


def _header_role(line: str) -> Role:
    """A subject, or a form's field that holds a sentence, says something of its own."""
    label, _, value = line.partition(":")
    label = label.strip("* ").lower()
    is_sentence = label not in _SENDERS and value.count(" ") > 3 and not _STAMP.search(value)
    return BODY if label in _SUBJECTS or is_sentence else HEADER
