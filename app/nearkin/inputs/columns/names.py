"""Recognising a document's fields by the names of columns."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from nearkin.inputs.columns import synonyms
from nearkin.inputs.options import InputOptions

FIELDS = ("id", "title", "text", "answer", "date")

# The objects in which APIs wrap a record's own keys.
_WRAPPER = re.compile(r"^(?:(?:fields|_source|attributes|properties|node|data|ticket|issue|document|doc)\.)+(?=\S)")
_REMARK = re.compile(r"(?<=\w)[\s_]*[(\[].*[)\]]$|\.rendered$")
_NOISE = re.compile(r"[^\w#№]|_")
_NESTED = re.compile(r"\w\.(?:\w{3}|id)")
_LONGEST = 80
LONGER_NAME = 100
"""Added to the rank of a name that has more words than the usual one."""


def unwrapped(name: str) -> str:
    """A folded name without its wrapper: `fields.status` is `status`."""
    return _WRAPPER.sub("", name)


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A name without case, spacing, punctuation or diacritics."""
    return _NOISE.sub("", unicodedata.normalize("NFD", name.casefold()))


def name_keys(names: str) -> frozenset[str]:
    """The keys of names that are separated by commas."""
    return frozenset(map(name_key, names.split(", ")))


_RANKS = {
    key: (field, rank)
    for field, groups in synonyms.GROUPS.items()
    for rank, group in enumerate(groups)
    for key in name_keys(group)
}
_FILLERS = name_keys(synonyms.RECORD_WORDS) | name_keys(synonyms.LINKING_WORDS)
_ATTRIBUTES = name_keys(synonyms.ATTRIBUTE_WORDS)
# Beside other words these name something else, as in `Request participants` or `Название отдела`.
_DATE_WORDS = name_keys("date, time, at, timestamp, datetime, дата, время, data, laikas, fecha, datum, dato, tarih")
_ONLY_ALONE = _FILLERS | _DATE_WORDS
_ONLY_ALONE |= name_keys("article, query, abstract, resolution, название, наименование, pavadinimas, název, назва")


def _words(name: str) -> list[str]:
    return [name_key(word) for word in re.findall(r"[^\W_]+|[#№]", name)]


@lru_cache(maxsize=4096)
def recognise(name: str) -> tuple[str, int] | None:
    """The field that a column of this name usually holds, and the name's rank: the lower, the more specific."""
    if len(name) > _LONGEST:
        return None
    name = _REMARK.sub("", unwrapped(name.strip().casefold())).replace("._", ". ")
    # `user.id` and `post.title` describe something that the record refers to; `article.body` is OTRS's own text.
    if _NESTED.search(name) and name_key(name) != "articlebody":
        return None
    if found := _RANKS.get(name_key(name)):
        return found
    words = _words(name)
    found = _RANKS.get("".join(word for word in words if word not in _FILLERS))
    # In an export of tickets, `problem_id` and `topic_id` refer to other records.
    if not found or (found[0] == "id" and not {"problem", "topic", "url", "permalink"}.isdisjoint(words)):
        return None
    return found[0], found[1] + LONGER_NAME


def mentions(name: str, field: str) -> bool:
    """Whether a usual name of the field is one of the name's words, as in `Customer message`."""
    if len(name) > _LONGEST or _NESTED.search(name := unwrapped(name)):
        return False
    words = set(_words(name))
    if not (words - _DATE_WORDS if field == "date" else words).isdisjoint(_ATTRIBUTES):
        return False
    return any(_RANKS.get(word, ("",))[0] == field for word in words - _ONLY_ALONE)


def fields_named(names: Iterable[object], options: InputOptions) -> set[str]:
    """The fields for which these names offer a column."""
    chosen = {name_key(name): field for field in FIELDS if (name := getattr(options, f"{field}_field"))}
    fields = set()
    for name in names:
        if isinstance(name, str) and 0 < len(name) <= 200:
            if name_key(name) in chosen:
                fields.add(chosen[name_key(name)])
            elif found := recognise(name):
                fields.add(found[0])
    return fields


def has_text(fields: set[str]) -> bool:
    """Whether there is something to match on."""
    return "title" in fields or "text" in fields
