"""Finding the ids of documents that came without one, by the rule of `nearkin.documents.derived_ids`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from nearkin.documents.derived_ids import Slot, answer_digests, assign, slot_id
from nearkin.documents.document import Stored
from nearkin.store import changes


class Placement(NamedTuple):
    """`ids` are those of the documents, in order. `vacant` are the stored slots of theirs that none of them took."""

    ids: list[str]
    vacant: set[str]


def place(connection: Connection, collection_id: int, batch: Sequence[Stored]) -> Placement:
    """The final ids of documents that have their plain derived ids."""
    answers: dict[str, set[str]] = defaultdict(set)
    for document in batch:
        answers[document.id].update([document.answer] if document.answer else ())
    second_slots = _used(connection, collection_id, [slot_id(base, 2) for base in answers])
    assigned: dict[str, dict[str, str]] = {}
    vacant: set[str] = set()
    for base, given in answers.items():
        if len(given) > 1 or slot_id(base, 2) in second_slots:
            slots = _slots(connection, collection_id, base, len(given) + 2)
            ids = assigned[base] = assign(base, given or {""}, slots)
            vacant |= {slot.id for slot in slots} - set(ids.values())
            # A document with no answer is one of those that have one.
            ids.setdefault("", min(ids.values()))
    return Placement(
        [assigned[each.id][each.answer or ""] if each.id in assigned else each.id for each in batch], vacant
    )


def _used(connection: Connection, collection_id: int, ids: Sequence[str]) -> set[str]:
    return {*changes.versions(connection, collection_id, ids), *changes.tombstones(connection, collection_id, ids)}


def _slots(connection: Connection, collection_id: int, base: str, guess: int) -> list[Slot]:
    """In order. A slot is taken only after those before it, and its tombstone lasts, so the first gap ends them."""
    while _used(connection, collection_id, [slot_id(base, guess)]):
        guess *= 2
    ids = [slot_id(base, number) for number in range(1, guess)]
    stored = changes.with_histories(connection, collection_id, changes.versions(connection, collection_id, ids))
    deleted = changes.tombstones(connection, collection_id, ids)
    slots = []
    for id_ in ids:
        if id_ in stored:
            document, history = stored[id_]
            slots.append(Slot(id_, answer_digests(document.answer, history), document.answer or ""))
        elif id_ in deleted:
            slots.append(Slot(id_, set((deleted[id_].answer_digest or "").split()), deleted=True))
    return slots
