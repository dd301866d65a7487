"""Confines a failure of analysis to the document that causes it.

Such a document is indexed with no words: it is counted, listed and filtered as any other, but matches nothing.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from nearkin_engine.errors import NearkinError
from nearkin_engine.records import Condition, Record
from nearkin_engine.segments.segment import Segment

_FIELD = "unreadable"


def blanked(record: Record) -> Record:
    return replace(record, title="", text="", answer="", fields={**record.fields, _FIELD: [1.0]})


def failing(records: Sequence[Record], analyse: Callable[[Sequence[Record]], object]) -> Iterator[Record]:
    """The records on which `analyse` raises, found by halving. A NearkinError is no document's fault."""
    try:
        analyse(records)
    except NearkinError:
        raise
    except Exception:
        if len(records) == 1:
            yield records[0]
        else:
            yield from failing(records[: len(records) // 2], analyse)
            yield from failing(records[len(records) // 2 :], analyse)


def sparing[Result](records: Sequence[Record], analyse: Callable[[Sequence[Record]], Result]) -> Result:
    """`analyse(records)`, with those blanked on which it fails."""
    try:
        return analyse(records)
    except NearkinError:
        raise
    except Exception:
        ids = {record.id for record in failing(records, analyse)}
    return analyse([blanked(record) if record.id in ids else record for record in records])


def unreadable_ids(segments: Iterable[Segment]) -> list[str]:
    marked = (Condition(_FIELD, any_value=True),)
    blocks = (block for segment in segments if segment.count(marked) for block in segment.blocks(marked))
    return sorted(id for block in blocks for id in block.ids.take(np.arange(len(block))))
