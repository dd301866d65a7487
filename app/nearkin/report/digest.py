"""The digest: one page on a period, as HTML or as Markdown."""

import html
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element
from zoneinfo import ZoneInfo

from nearkin.documents import dates
from nearkin.report.elements import document, tag

_MARKUP = re.compile(r"[\\`*_\[\]~|$#]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


class Item(NamedTuple):
    headline: str
    detail: str
    examples: Sequence[str] = ()


class Section(NamedTuple):
    heading: str
    text: str
    items: Sequence[Item] = ()


def sections(name: str, found: dict[str, Any], zone: ZoneInfo) -> list[Section]:
    """From the result of `nearkin.operations.digest.gather`. The first is the page's title and summary."""
    period = f"{_when(found['since'], zone)} to {_when(found['until'], zone)} ({zone.key})"
    stories, incidents = found["total_stories"], found["total_incidents"]
    summary = (
        f"{period}: {_count(found['documents'], 'document')}, against {found['previous']:,} in the period before. "
        f"They hold {_count(stories, 'story', 'stories')} and {_count(incidents, 'incident')}."
    )
    if found["stale"]:
        summary += " The latest documents wait for a build, and are left out."
    alarms = "Far more documents than usual were about these." if incidents else "There were none."
    largest = "The events or problems with the most documents." if stories else "No two documents are about one event."
    return [
        Section(f"Digest of {name}", summary),
        Section(
            "Incidents",
            f"{alarms} {found['note'] or ''}".strip(),
            [_incident(each, zone) for each in found["incidents"]],
        ),
        Section("Top stories", largest, [_story(each, zone) for each in found["stories"]]),
        _growing(found),
        _unanswered(found, zone),
    ]


def as_html(page: Sequence[Section]) -> str:
    return document(page[0].heading, *(part for at, section in enumerate(page) for part in _html(section, at)))


def as_markdown(page: Sequence[Section]) -> str:
    lines = []
    for at, section in enumerate(page):
        lines += [f"{'##' if at else '#'} {_escaped(section.heading)}", "", _escaped(section.text), ""]
        for number, item in enumerate(section.items, 1):
            lines.append(f"{number}. **{_escaped(item.headline)}**: {_escaped(item.detail)}")
            lines += [f"    - {_escaped(example)}" for example in item.examples]
        lines += [""] if section.items else []
    return "\n".join(lines)


def _growing(found: dict[str, Any]) -> Section:
    items = [
        Item(each["label"], f"{_count(each['size'], 'document')}, where {each['expected']:,.0f} would be usual.")
        for each in found["growing"]
    ]
    text = "These clusters took a larger share than before." if items else "No cluster grew."
    return Section("What grew", text if found["compared_with"] else "Nothing earlier is there to compare with.", items)


def _unanswered(found: dict[str, Any], zone: ZoneInfo) -> Section:
    heading, items = "Repeated questions with no answer", [_story(each, zone) for each in found["unanswered"]]
    if not found["answered"]:
        return Section(heading, "No document in this collection has an answer, so these are the top stories above.")
    text = "One answer to each of these would serve several people." if items else "There were none."
    return Section(heading, text, items)


def _story(story: dict[str, Any], zone: ZoneInfo) -> Item:
    days = " to ".join(dict.fromkeys(_when(story[end], zone)[:10] for end in ("first", "last")))
    examples = [f"{each['title']} ({each['id']})" for each in story["examples"]]
    return Item(story["label"], f"{_count(story['size'], 'document')}, {days}.", examples)


def _incident(incident: dict[str, Any], zone: ZoneInfo) -> Item:
    size = f"{_count(incident['size'], 'document')} from {_when(incident['since'], zone)}"
    examples = [f"{(each['title'] or each['snippet'])[:120]} ({each['id']})" for each in incident["documents"][:3]]
    return Item(incident["label"], f"{size}, where {incident['expected']:,.1f} would be usual.", examples)


def _when(value: str, zone: ZoneInfo) -> str:
    moment = dates.parse(value)
    if not isinstance(moment, datetime):
        return value
    return (moment.astimezone(zone) if moment.tzinfo else moment).isoformat(" ", "minutes")[:16]


def _count(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _html(section: Section, at: int) -> Iterator[Element]:
    yield tag("h2" if at else "h1", section.heading)
    yield tag("p", section.text)
    entries = (
        tag(
            "li",
            tag("strong", item.headline),
            tag("p", item.detail),
            *(tag("div", each, class_="typical") for each in item.examples),
        )
        for item in section.items
    )
    if section.items:
        yield tag("ol", *entries)


def _escaped(text: str) -> str:
    """On one line, with nothing that Markdown would take for a link, an image, emphasis or HTML."""
    line = html.escape(_MARKUP.sub(r"\\\g<0>", _CONTROL.sub(" ", text).strip()), quote=False)
    return re.sub(r"^(\d*)([-+.)])(?=\s|$)", r"\1\\\2", line)
