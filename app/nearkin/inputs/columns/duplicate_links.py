"""The column that links a duplicate to its original."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from nearkin.inputs.columns.names import name_key, name_keys, unwrapped

DUPLICATE_KEY = "duplicate_of"
"""The metadata key that holds the original's id, or a list of ids."""

JIRA_COLUMN = "Outward issue link (Duplicate)"

_NAMES = name_keys("duplicate of, dupe of, dup of, dup id, dupe id, duplicate of bug")
# Jira's inward link is on the original, and says "is duplicated by".
_OUTWARD = re.compile(
    r"outward|salient|salida|extern|ausgehend|sortant|saida|uscita|uitgaand|wychodz|исходящ|внешн|外向|アウトワード"
)
_DUPLICATE_TYPE = re.compile(r"dupli|doublon|дубл|重複|重复|중복", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;\n]|(?<=\d) (?=#|[A-Z][A-Z0-9_]*-\d)")


def is_duplicate_type(name: object) -> bool:
    """Whether a type of link between issues is the one for duplicates."""
    return isinstance(name, str) and _DUPLICATE_TYPE.search(name) is not None


def link_column(keys: Iterable[str]) -> str | None:
    """The column in which Jira, Bugzilla or nearkin itself gives the original."""
    found = [key for key in keys if name_key(unwrapped(key)) in _NAMES or _is_jira_link(key)]
    return DUPLICATE_KEY if DUPLICATE_KEY in found else next(iter(found), None)


def _is_jira_link(key: str) -> bool:
    direction, _, link_type = key.partition("(")
    return is_duplicate_type(link_type) and _OUTWARD.search(name_key(direction)) is not None


def linked_ids(cell: Any) -> Iterator[Any]:
    """The ids in a cell, which may list several as `12, 15`, `#12 #15` or `["12", "15"]`."""
    if isinstance(cell, list):
        for item in cell:
            yield from linked_ids(item)
    elif isinstance(cell, str) and "://" not in cell:
        for part in _SEPARATOR.split(cell):
            yield re.sub(r"^#(?=\d+$)|(?<=\d)\.0$", "", part.strip("[]\"' "))
    else:
        yield cell
