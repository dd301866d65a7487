"""Giving the staged rows their final ids."""

from nearkin.inputs.staging import Incoming
from nearkin.store import slots
from nearkin.store.database import Connection


def placed(connection: Connection, collection_id: int, batch: list[Incoming]) -> tuple[list[Incoming], dict[str, bool]]:
    """The batch with its final ids, and for each id of a shared question whether one of the rows has it."""
    positions = [at for at, row in enumerate(batch) if row.derived_id]
    placement = slots.place(connection, collection_id, [batch[at].document for at in positions])
    rows, present = list(batch), dict.fromkeys(placement.vacant, False)
    for at, id_ in zip(positions, placement.ids, strict=True):
        if id_ != rows[at].document.id:
            rows[at] = rows[at]._replace(document=rows[at].document._replace(id=id_))
            present[id_] = True
    return rows, present
