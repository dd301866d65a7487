"""The metadata values behind the engine's labels, as the documents hold them."""

from collections.abc import Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

from nearkin.documents.fields import METADATA_PREFIX, fields_of
from nearkin.store import hits
from nearkin.store.database import Database
from nearkin_engine.decisions.labels import having, labels_of
from nearkin_engine.records import Value
from nearkin_engine.results import Hit
from nearkin_engine.search.snapshot import Snapshot

Scalar = str | int | float | bool

_LONGEST_VALUE = 1_000
_MOST_REMEMBERED = 20_000
_WITNESSES = 5


class _Known(NamedTuple):
    """`witness` is a version that held the value at the change `checked`. `value` is None if none did."""

    value: Scalar | None
    witness: int
    checked: int


class FieldValues:
    """A value is given only while some document holds it, so a renamed queue is no longer predicted. Objects, and
    texts of more than a thousand characters, are not values to predict.
    """

    def __init__(self, database: Database, collection_id: int, zone: ZoneInfo) -> None:
        self._database, self._collection_id, self._zone = database, collection_id, zone
        self._known: dict[tuple[str, Value], _Known] = {}

    def labels(self, found: Sequence[Hit], field: str) -> list[list[Value]]:
        """Each hit's labels in a field."""
        values = self._read([hit.change for hit in found], field, -1)
        return [values.get(hit.change, []) for hit in found]

    def remembered(self, snapshot: Snapshot, field: str, labels: Sequence[Value]) -> list[Scalar | None] | None:
        """Each label's value, if that takes one small read at most."""
        known = [self._known.get((field, label)) for label in labels]
        if doubtful := [each.witness for each in known if each and each.checked != snapshot.change]:
            current = hits.current(self._database, self._collection_id, doubtful)
            for label, each in zip(labels, known, strict=True):
                if each and each.witness in current:
                    self._known[field, label] = each._replace(checked=snapshot.change)
            known = [
                each if each and (each.checked == snapshot.change or each.witness in current) else None
                for each in known
            ]
        return [each.value for each in known if each] if all(known) else None

    def values(self, snapshot: Snapshot, field: str, labels: Sequence[Value]) -> list[Scalar | None]:
        """Each label's value, or None if no document holds it."""
        values = []
        for label in labels:
            if (found := self.remembered(snapshot, field, [label])) is None:
                self._known[field, label] = nothing = _Known(None, 0, snapshot.change)
                if (block := next(snapshot.blocks((having(field, label),)), None)) is not None:
                    self._read(block.changes[:_WITNESSES].tolist(), field, snapshot.change)
                found = [self._known.get((field, label), nothing).value]
            values += found
        return values

    def _read(self, changes: Sequence[int], field: str, checked: int) -> dict[int, list[Value]]:
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        key = field.removeprefix(METADATA_PREFIX)
        labels: dict[int, list[Value]] = {}
        for change, held in hits.metadata_values(self._database, self._collection_id, changes, key).items():
            own: dict[Value, Scalar] = {}
            for item in held if isinstance(held, list) else [held]:
                if isinstance(item, int | float) or (isinstance(item, str) and len(item) <= _LONGEST_VALUE):
                    own |= dict.fromkeys(labels_of(fields_of(None, None, {key: item}, self._zone).get(field, ())), item)
            self._known |= {(field, label): _Known(item, change, checked) for label, item in own.items()}
            labels[change] = list(own)
        return labels
