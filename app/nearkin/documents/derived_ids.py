"""Ids for documents that came without one and differ only in their answers.

Their title, text and date give them all one derived id, so they take numbered slots: `ID`, `ID-2`, `ID-3` and so on.
"""

import re
from collections.abc import Sequence, Set
from itertools import count
from typing import NamedTuple

from nearkin.documents.history import History, digest

_DERIVED = re.compile(r"[0-9a-f]{24}(-\d+)?")
_MOST_COMPARISONS = 10_000


class Slot(NamedTuple):
    """An id that a document has or had. `digests` are those of the answers that it is known by."""

    id: str
    digests: Set[str]
    answer: str = ""
    deleted: bool = False


def slot_id(base: str, number: int) -> str:
    return base if number == 1 else f"{base}-{number}"


def looks_derived(id_: str) -> bool:
    return _DERIVED.fullmatch(id_) is not None


def answer_digests(answer: str | None, history: History) -> set[str]:
    """A document is known by its answer and, if that was written over HTTP, by the one that its export has."""
    return {digest(answer or ""), *filter(None, history.written.get("answer", ()))}


def assign(base: str, answers: Set[str], slots: Sequence[Slot]) -> dict[str, str]:
    """The id for each answer, whatever their order.

    An answer that a slot is known by stays there. The others are taken for edits of the most similar answers that are
    no longer given, then for edits of deleted ones, and only then for new documents.
    """
    by_digest = {each: slot.id for slot in reversed(slots) for each in slot.digests}
    answer_of: dict[str, str] = {}
    for answer in sorted(answers):
        if id_ := by_digest.get(digest(answer)):
            answer_of.setdefault(id_, answer)
    ids = {answer: id_ for id_, answer in answer_of.items()}
    free = [slot for slot in slots if slot.id not in answer_of]
    ids |= _edits(sorted(answers - ids.keys()), [slot for slot in free if not slot.deleted])
    taken = {slot.id for slot in slots}
    unused = (id_ for number in count(1) if (id_ := slot_id(base, number)) not in taken)
    deleted = (slot.id for slot in free if slot.deleted)
    for answer in sorted(answers - ids.keys()):
        ids[answer] = next(deleted, None) or next(unused)
    return ids


def _edits(answers: Sequence[str], slots: Sequence[Slot]) -> dict[str, str]:
    """Pair as many answers with slots as possible, those that share the most words first."""
    if len(answers) * len(slots) > _MOST_COMPARISONS:
        return dict(zip(answers, (slot.id for slot in sorted(slots, key=lambda slot: slot.answer)), strict=False))
    new = {answer: _words(answer) for answer in answers}
    old = {slot.id: _words(slot.answer) for slot in slots}
    pairs = [(answer, id_) for answer in new for id_ in old]
    pairs.sort(key=lambda pair: -_overlap(new[pair[0]], old[pair[1]]))
    ids: dict[str, str] = {}
    for answer, id_ in pairs:
        if answer not in ids and old.pop(id_, None) is not None:
            ids[answer] = id_
    return ids


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _overlap(first: Set[str], second: Set[str]) -> float:
    return len(first & second) / max(1, len(first | second))
