"""A text as it is matched on: without markup, and with a weight for each of its parts.

Whatever is not the writer's own statement of the matter is weighed down. Nothing is dropped, so all can be found.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.text.analyser import Text
from nearkin_engine.text.boilerplate import NO_BOILERPLATE, Boilerplate
from nearkin_engine.text.layout import BODY, WRITER, Origin, Role, Section, sections
from nearkin_engine.text.markup import original_positions, without_markup
from nearkin_engine.text.sentences import utf8_of

EMBEDDED, QUOTED, HABITUAL = 0.4, 0.3, 0.1
"""The main text has weight 1. These are for a message below mail headers; for quoted history and footers; and for
headers, signatures and boilerplate."""

_LARGEST_SHARE = {EMBEDDED: 1.0, QUOTED: 0.8, HABITUAL: 0.08}
"""However long a lesser part is, its vector stays about this short beside that of the main text."""
_REPLY_PREFIX = re.compile(r"(?:(?:re|fwd?|aw|ats|отв|ответ|пересл)\s*+:\s*+)++", re.I)
_STRUCTURE = re.compile(r"[\n<>&{\]。]|[.!?:]\s")
"""A text without any of these is one plain sentence."""
_WORD = re.compile(r"[^\W_]")
_LONGEST_COVER_NOTE, _FULL_REPLY = 100, 300
_UNBROKEN = re.compile(r"[^\s\w]{64}")


class Part(NamedTuple):
    """A stretch of a text without markup, in code points."""

    start: int
    end: int
    weight: float


@dataclass(frozen=True, slots=True)
class Weighted:
    """`parts` ascend, and index `text`. A title that is boilerplate is in `stock_title` instead."""

    title: str
    text: str
    parts: list[Part]
    stock_title: str = ""

    @property
    def main(self) -> Text:
        """What the text is about. A short note does not say that without the message that it passes on."""
        body = self.joined(1)
        if not self.title and len(body) <= _LONGEST_COVER_NOTE and len(self.parts) > 1:
            body = "\n".join(filter(None, [body, self.joined(EMBEDDED)[: 10 * _LONGEST_COVER_NOTE]]))
        return normalized(self.title), normalized(body)

    def matched(self, original: str) -> list[tuple[int, int]]:
        """The spans that count at least half, in the `original` that this text is without its markup."""
        spans: list[tuple[int, int]] = []
        for start, end, weight in self.parts:
            if weight >= 0.5 and _WORD.search(part := self.text[start:end]):
                start, end = end - len(part.lstrip()), start + len(part.rstrip())
                if spans and not self.text[spans[-1][1] : start].strip():
                    start = spans.pop()[0]
                spans.append((start, end))
        if original == self.text:
            return spans
        positions = original_positions(original)
        # A last character that was an entity ends where the next one starts.
        return [
            (positions[start], positions[end] if original[positions[end - 1]] == "&" else positions[end - 1] + 1)
            for start, end in spans
        ]

    def joined(self, weight: float) -> str:
        return "\n".join([self.text[part.start : part.end] for part in self.parts if part.weight == weight])

    def pieces(self) -> list[tuple[Text, float]]:
        """The text of each weight, the main text first."""
        body = self.text if self.parts == [(0, len(self.text), 1)] else self.joined(1)
        pieces = [((normalized(self.title), normalized(body)), 1.0)]
        if not self.stock_title and len(body) == len(self.text):
            return pieces
        # Beside a reply of a few words, what it quotes would soon be most of the vector.
        scale, length = min(1.0, max(0.45, len(body) / _FULL_REPLY)), 3 * len(self.title) + len(body) + 1
        for weight in sorted({part.weight for part in self.parts} - {1} | {HABITUAL}, reverse=True):
            if text := self.joined(weight) + (
                f"\n{self.stock_title}" if weight == HABITUAL and self.stock_title else ""
            ):
                if share := _LARGEST_SHARE.get(weight):
                    weight = min(scale * weight, share * sqrt(length / len(text)))
                pieces.append((("", normalized(text)), weight))
        return pieces


def weighted(text: Text, options: BuildOptions, boilerplate: Boilerplate = NO_BOILERPLATE) -> Weighted:
    title, body = text
    if not (options.strip_markup and (title or _STRUCTURE.search(body))):
        return Weighted(title, body, [Part(0, len(body), 1)])
    title, body = clean_title(title), without_markup(body)
    is_stock = bool(title) and any(end - start >= len(title) for *_, start, end in boilerplate.spans_in(utf8_of(title)))
    parts = _parts(body, boilerplate, bool(title) and not is_stock)
    if is_stock and _has_main_text(body, parts):
        return Weighted("", body, parts, title)
    return Weighted(title, body, parts)


def main_text(body: str, boilerplate: Boilerplate) -> str:
    """The parts of full weight of a body that has no markup."""
    return Weighted("", body, _parts(body, boilerplate, False)).joined(1)


def prepare(text: Text, options: BuildOptions, boilerplate: Boilerplate = NO_BOILERPLATE) -> Text:
    """The main text alone, for models that cannot weigh words."""
    return weighted(text, options, boilerplate).main


def prepared(records: Iterable[Record], options: BuildOptions, boilerplate: Boilerplate = NO_BOILERPLATE) -> list[Text]:
    return [prepare((record.title, record.text), options, boilerplate) for record in records]


def clean_title(title: str) -> str:
    if not title:
        return title
    title = without_markup(title)
    prefix = _REPLY_PREFIX.match(title)
    return title[prefix.end() :] if prefix else title


def normalized(text: str) -> str:
    """NFC. Sorting a run of combining marks takes quadratic time, so a text with long runs is taken in slices."""
    if text.isascii() or unicodedata.is_normalized("NFC", text):
        return text
    edges = [0, *(run.end() for run in _UNBROKEN.finditer(text)), len(text)]
    return "".join([unicodedata.normalize("NFC", text[start:end]) for start, end in pairwise(edges)])


def _parts(body: str, boilerplate: Boilerplate, titled: bool) -> list[Part]:
    layout = sections(body)
    parts = _raised(body, [Part(start, end, _weight(origin, role)) for start, end, origin, role in layout])
    runs = boilerplate.spans_in(utf8_of(body)) if boilerplate else []
    return _without_habits(body, parts, runs, layout, titled) if runs else parts


def _weight(origin: Origin, role: Role) -> float:
    is_own = origin <= Origin.FORWARDED
    if role == BODY:
        return 1 if is_own else EMBEDDED if origin == Origin.EMBEDDED else QUOTED
    return QUOTED if role == Role.FOOTER and is_own else HABITUAL


def _has_main_text(body: str, parts: list[Part], weight: float = 1) -> bool:
    return any(part.weight == weight and _WORD.search(body, part.start, part.end) for part in parts)


def _raised(body: str, parts: list[Part]) -> list[Part]:
    """Where there is no main text, the weightiest parts become it."""
    if len(parts) == 1:
        return parts if parts[0].weight == 1 else [parts[0]._replace(weight=1)]
    top = next((weight for weight in (1, EMBEDDED, QUOTED) if _has_main_text(body, parts, weight)), HABITUAL)
    return parts if top == 1 else [part._replace(weight=1) if part.weight == top else part for part in parts]


def _without_habits(
    body: str, parts: list[Part], runs: list[list[int]], layout: list[Section], titled: bool
) -> list[Part]:
    """Weighs the runs of boilerplate down, unless the text would be left with nothing of its own."""
    cut = list(_cut(parts, runs))
    if titled or _has_main_text(body, cut):
        return cut
    # A stock "That fixed it" must not hand a reply over to the advice that it quotes.
    is_reply = layout[0][2] == WRITER and any(origin == Origin.HISTORY for _, _, origin, _ in layout)
    has_rest = _has_main_text(body, cut, EMBEDDED) or _has_main_text(body, cut, QUOTED)
    return _raised(body, cut) if has_rest and not is_reply else parts


def _cut(parts: list[Part], runs: list[list[int]]) -> Iterator[Part]:
    following = 0
    for start, end, weight in parts:
        while following < len(runs) and runs[following][2] < end:
            first, last = max(start, runs[following][2]), min(end, runs[following][3])
            if first < last:
                if start < first - 1:
                    yield Part(start, first, weight)
                yield Part(first, last, HABITUAL)
                start = last
            if runs[following][3] > end:
                break
            following += 1
        if start < end - 1 or (start < end and (not following or runs[following - 1][3] != start)):
            yield Part(start, end, weight)
