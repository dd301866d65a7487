"""Spares a document its encoding when only its metadata or date has changed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from xxhash import xxh3_64_intdigest

from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.records import Record
from nearkin_engine.segments.languages import languages_of
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.values import single_keys

_DIGEST_FIELD, _ENCODED_AT_FIELD = "text_digest", "encoded_at"
"""A row keeps these among its fields: a hash of all that was encoded and, once reused, the change that it was of."""


def with_digest(record: Record) -> Record:
    return replace(record, fields={**record.fields, _DIGEST_FIELD: [_digest(record)]})


def matching_rows(records: Sequence[Record], earlier: Rows) -> Ints:
    """For each record, the row of `earlier` that has its id, title, text and answer; or -1."""
    ids = earlier.ids.take(np.arange(len(earlier)))
    digests = single_keys(earlier.fields, _DIGEST_FIELD).tolist()
    rows = {id: (row, digest) for row, (id, digest) in enumerate(zip(ids, digests, strict=True))}
    found = ((rows.get(record.id), record) for record in records)
    return np.array([row[0] if row and row[1] == _digest(record) else -1 for row, record in found], np.int64)


def encoded_at(rows: Rows) -> Ints:
    """The change that brought each row its text."""
    return np.fmin(single_keys(rows.fields, _ENCODED_AT_FIELD), rows.changes).astype(np.int64)


def reuse_rows(records: Sequence[Record], earlier: Rows) -> tuple[list[Rows], list[Record]]:
    """New rows, as one block or none, for the records whose vectors are in `earlier`; and the other records."""
    positions = matching_rows(records, earlier)
    others = [record for record, row in zip(records, positions, strict=True) if row < 0]
    if len(others) == len(records):
        return [], others
    old = earlier.take(positions[positions >= 0])
    kept = [
        with_digest(replace(record, fields={**record.fields, _ENCODED_AT_FIELD: [float(change)]}))
        for record, change in zip(
            (record for record, row in zip(records, positions, strict=True) if row >= 0), encoded_at(old), strict=True
        )
    ]
    return [Rows.of(kept, old.vectors, old.clusters, languages_of(old.fields, np.arange(len(old))))], others


def _digest(record: Record) -> float:
    parts = f"{len(record.title)} {len(record.answer)} {record.title}{record.answer}{record.text}"
    return float(xxh3_64_intdigest(parts.encode(errors="surrogatepass")) >> 11)
