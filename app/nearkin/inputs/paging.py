"""What the pages of an API say about the records that they do not hold."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nearkin.inputs.columns.names import name_key
from nearkin.inputs.errors import quoted

# Keys are compared without case or punctuation, and may lie inside an object such as `meta` or `pageInfo`.
_IS_LAST = re.compile(r"(?:is)?last(?:page)?|endofstream|done")
_HAS_MORE = re.compile(r"has(?:more|next)(?:page|pages|results|records|items)?|more(?:records|results)?")
_NEXT = re.compile(
    r"(?:odata)?next(?:page|records)?(?:token|cursor|url|uri|link|offset)?|after(?:url|cursor)|moretopicsurl"
)
_TOTAL = re.compile(r"total(?:count|size|results|records|items|entries|elements|hits)?|(?:odata)?count|numfound")
_PAGE = re.compile(r"(?:current)?page")
_PAGES = re.compile(r"totalpages|pagecount|lastpage|pages")


class Page(NamedTuple):
    """One response of an API, or one part of an export."""

    source: str
    more: str | None
    """The key which says that more pages follow."""
    total: int | None = None
    """The number of records on all pages."""


def read_page(source: str, values: Mapping[str, object]) -> Page | None:
    """The page that these values describe, if any do. They are those around the records, by their dotted paths."""
    flags: dict[str, bool] = {}
    links: dict[str, bool] = {}
    totals, number, pages = [], None, None
    for path, value in values.items():
        *_, parent, key = map(name_key, f".{path}".split("."))
        if isinstance(value, bool):
            if _IS_LAST.fullmatch(key) or _HAS_MORE.fullmatch(key):
                flags[path] = value == bool(_HAS_MORE.fullmatch(key))
        elif _NEXT.fullmatch(key) or parent == "next":
            links[path] = bool(value)
        elif isinstance(value, int):
            if _TOTAL.fullmatch(parent if key == "value" else key):
                totals.append(value)
            elif _PAGE.fullmatch(key):
                number = value
            elif _PAGES.fullmatch(key):
                pages = path, value
    if pages and number:
        links[pages[0]] = number < pages[1]
    # A flag outranks a link: Zendesk's last page still links to where tomorrow's changes will be.
    signs = flags or links
    if not signs and not totals:
        return None
    return Page(source, next((path for path, more in signs.items() if more), None), max(totals, default=None))


def missing_pages(pages: Sequence[Page], rows: int) -> str | None:
    """Why these pages, with this many rows between them, are only part of an export; None if they may be all of it."""
    if not pages:
        return None
    # A shell and a folder both list page10 before page2.
    by_number = max(reversed(pages), key=lambda page: re.sub(r"\d+", lambda digits: digits[0].zfill(20), page.source))
    if pages[-1].more and by_number.more:
        return f"{by_number.source} says in {quoted(by_number.more)} that more pages follow"
    largest = max(pages, key=lambda page: page.total or 0)
    if rows < (largest.total or 0):
        return f"the files hold {rows:,} records, and {largest.source} gives their total as {largest.total:,}"
    return None
