"""Turning a table's rows into valid documents."""

import re
from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Any

from nearkin.documents.document import NotUnicodeError, clean_id, clean_metadata, clean_text, derive_id, normalize_key
from nearkin.inputs.columns.duplicate_links import DUPLICATE_KEY, linked_ids
from nearkin.inputs.columns.mapping import ColumnMapping, is_dropped
from nearkin.inputs.columns.names import FIELDS
from nearkin.inputs.columns.number_formats import int_if_whole
from nearkin.inputs.columns.profiles import GROUPED_NUMBER, PLACEHOLDER, Profile
from nearkin.inputs.columns.values import Values
from nearkin.inputs.errors import quoted
from nearkin.inputs.options import InputOptions
from nearkin.inputs.tables import METADATA_COLUMN, Block, Table

Row = tuple[str, str | None, str | None, str | None, str | None, dict[str, Any], bool]
"""The fields of a `Stored` and whether its id is derived, as a plain tuple that marshal can write.

A row with neither title nor text is a deletion.
"""

_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d")
# Jira writes a comment as "date;author;text".
_COMMENT_HEAD = re.compile(r"\A(?=\d)[^;\n]{6,30}\d:\d\d[^;\n]{0,16};[^;\n]{0,128};")


class Converter:
    """Converts the blocks of one table. Rows that give no document go into its reading."""

    def __init__(
        self, table: Table, mapping: ColumnMapping, profiles: Mapping[str, Profile], options: InputOptions
    ) -> None:
        self._table, self._mapping, self._options = table, mapping, options
        values = Values(table, profiles, options)
        self._date = values.document_date(mapping.fields["date"]) if "date" in mapping.fields else None
        self._metadata = {key: values.metadata(key) for key in mapping.metadata}
        self._float_ids = "id" in mapping.fields and profiles[mapping.fields["id"]].whole_floats and not table.typed
        self._grouped_ids = (
            "id" in mapping.fields and profiles[mapping.fields["id"]].grouped_numbers and not table.typed
        )
        self.dropped_keys: set[str] = set()
        """The keys that were left out of metadata objects."""

    @property
    def columns(self) -> frozenset[str] | None:
        """The fields that a row changes in a stored document; None if it replaces the document."""
        mapping = self._mapping
        if self._table.replaces and all(field == key for field, key in mapping.fields.items()):
            return None
        keys = [*mapping.metadata.values(), *mapping.dropped, *([DUPLICATE_KEY] if mapping.duplicate else [])]
        return frozenset(mapping.fields.keys() - {"id"}) | {f"metadata.{key}" for key in keys}

    def rows(self, block: Block, skipped_ids: list[str]) -> Iterator[tuple[int | str, Row]]:
        """Each document with its place. The ids of skipped rows are appended to `skipped_ids`."""
        reading, mapping, columns = self._table.reading, self._mapping, block.columns
        cells = [columns.get(mapping.fields.get(field, "")) or repeat(None) for field in FIELDS]
        objects = (columns.get(METADATA_COLUMN) if mapping.objects else None) or repeat(None)
        links = columns.get(mapping.duplicate or "") or repeat(None)
        deleted = self._table.deleted
        for place, id_, title, text, answer, date, own, link, metadata in zip(
            block.locations, *cells, objects, links, self._other_columns(block), strict=False
        ):
            known = None
            try:
                known = self._id(id_)
                if deleted and place in deleted:
                    if known:
                        reading.rows += 1
                        reading.deleted += 1
                        yield place, (known, None, None, None, None, {}, False)
                    else:
                        reading.skip(place, "it is a deleted ticket")
                    continue
                title = clean_text(title if type(title) is str else _one(title, 0), "the title")
                text = clean_text(text if type(text) is str else _all(text), "the text")
                if title is None and text is None:
                    reading.skip(place, "it has no title or text")
                    skipped_ids += [known] if known else []
                    continue
                if answer is not None:
                    answer = clean_text(self._answer(answer), "the answer")
                date = self._date(date if type(date) is str else _one(date, 0)) if self._date else None
                if link is not None:
                    self._add_link(metadata, link, known)
                if own:
                    metadata = self._with_own(metadata, own)
                metadata = clean_metadata(metadata) if metadata else metadata
            except ValueError as error:
                cause = str(error)
                if isinstance(error, NotUnicodeError) and not self._table.typed:
                    cause = f"it has bytes that are not {reading.encoding}; name the right encoding with --encoding"
                reading.reject(place, cause, id_known=known is not None)
                skipped_ids += [known] if known else []
                continue
            reading.rows += 1
            yield place, (known or derive_id(title, text, date), title, text, answer, date, metadata, not known)

    def _other_columns(self, block: Block) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [{} for _ in block.locations]
        for key, cells in block.columns.items():
            if convert := self._metadata.get(key):
                name = self._mapping.metadata[key]
                for row, cell in zip(rows, cells, strict=True):
                    if cell or cell == 0:
                        row[name] = convert(cell)
        return rows

    def _id(self, cell: Any) -> str | None:
        if isinstance(cell, list):
            if len(set(map(str, cell))) > 1:
                raise ValueError(f"it has several ids: {quoted(cell)}")
            cell = cell[0] if cell else None
        if isinstance(cell, str):
            if not cell or cell.isspace():
                return None
            if self._float_ids:
                cell = cell.removesuffix(".0")
            elif self._grouped_ids and GROUPED_NUMBER.fullmatch(cell):
                cell = "".join(cell.split())
            elif "+" in cell and not self._table.typed and _ROUNDED_ID.fullmatch(cell):
                raise ValueError(f"a spreadsheet has rounded the id to {quoted(cell)}; export the column as text")
        return clean_id(cell)

    def _add_link(self, metadata: dict[str, Any], cell: Any, own_id: str | None) -> None:
        filled = (item for item in linked_ids(cell) if item is not None and not PLACEHOLDER.fullmatch(str(item)))
        originals = [id_ for id_ in dict.fromkeys(map(self._id, filled)) if id_ != own_id]
        metadata.pop(DUPLICATE_KEY, None)
        if originals:
            metadata[DUPLICATE_KEY] = originals if len(originals) > 1 else originals[0]

    def _answer(self, cell: Any) -> str | None:
        answer = _one(cell, -1)
        return _COMMENT_HEAD.sub("", answer) if answer and self._mapping.fields["answer"] != "answer" else answer

    def _with_own(self, metadata: dict[str, Any], own: object) -> dict[str, Any]:
        """The metadata from other columns, joined with the row's own metadata object."""
        if not isinstance(own, dict):
            raise ValueError(f"the metadata must be an object, not {quoted(own)}")
        for key, value in own.items():
            if self._options.drop_field and is_dropped(normalize_key(key), self._options):
                self.dropped_keys.add(normalize_key(key))
            elif metadata.setdefault(key, value) != value and value == value:
                raise ValueError(f"{quoted(key)} is both a column and a metadata key, with different values")
        return metadata


def _text(cell: Any) -> str | None:
    if isinstance(cell, dict | list):
        raise ValueError(f"{quoted(cell)} stands where text is expected")
    if cell is None:
        return None
    return str(int_if_whole(cell) if isinstance(cell, float) else cell)


def _one(cell: Any, index: int) -> str | None:
    """A cell as text; of several values, the one at `index`."""
    if isinstance(cell, list):
        filled = [item for item in cell if item not in (None, "")]
        cell = filled[index] if filled else None
    return _text(cell)


def _all(cell: Any) -> str | None:
    """A cell as text; several values become paragraphs."""
    return "\n\n".join(filter(None, map(_text, cell))) if isinstance(cell, list) else _text(cell)
