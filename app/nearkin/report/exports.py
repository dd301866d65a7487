"""Writes exported documents as JSON Lines, CSV or Parquet. In a table, each metadata key is a column."""

import codecs
import csv
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import orjson

from nearkin.documents.fields import METADATA_PREFIX
from nearkin.errors import UsageError

Row = dict[str, Any]

_JSON_LINES = ("", ".jsonl", ".ndjson")
_OWN = ("id", "title", "text", "answer", "date")
_EXTRAS = ("cluster", "story", "vector")
_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff]*[=+\-@＝＋－＠]")
_ROW_GROUP_BYTES = 16 * 2**20


def suffix_of(path: Path | None) -> str:
    """The format that a file's name asks for."""
    suffix = path.suffix.lower() if path else ""
    if suffix not in (*_JSON_LINES, ".csv", ".parquet"):
        raise UsageError(f"Cannot export to a {suffix} file. Name one that ends in .jsonl, .csv or .parquet.")
    return suffix


def write_json_lines(rows: Iterable[Row], file: IO[bytes]) -> None:
    file.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)


def write(rows: Iterable[Row], file: IO[bytes], suffix: str, scratch: Path) -> None:
    """A table's columns are known only after its last row, so the rows wait in a nameless file in `scratch`."""
    if suffix in _JSON_LINES:
        write_json_lines(rows, file)
        return
    columns: dict[str, set[Any]] = {name: set() for name in _OWN}
    with tempfile.TemporaryFile(dir=scratch) as spool:
        write_json_lines((_flattened(row, columns) for row in rows), spool)
        spool.seek(0)
        names = sorted(columns, key=lambda name: (name in _EXTRAS, name not in _OWN))
        (_write_csv if suffix == ".csv" else _write_parquet)(spool, {name: columns[name] for name in names}, file)


def _flattened(row: Row, columns: dict[str, set[Any]]) -> Row:
    """Also notes the type of each value in its column: a class, or for a list (list, an item's class)."""
    flat = {name: value for name, value in row.items() if name != "metadata"}
    for key, value in row["metadata"].items():
        is_taken = key in (*_OWN, *_EXTRAS, "metadata") or key.startswith(METADATA_PREFIX)
        flat[METADATA_PREFIX + key if is_taken else key] = value
    for name, value in flat.items():
        types = columns.setdefault(name, set())
        if isinstance(value, list):
            types.update((list, kind) for kind in {type(item) for item in value} or (None,))
        elif isinstance(value, int) and abs(value) > 2**53:
            types.add("long" if abs(value) < 2**63 else object)
        elif value is not None:
            types.add(type(value))
    return flat


def _as_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()


def _cell(value: object) -> object:
    """A spreadsheet takes a cell that starts with an apostrophe for text, whatever follows."""
    if type(value) in (int, float):
        return value
    text = _as_text(value)
    return f"'{text}" if text and _FORMULA.match(text) else text


def _write_csv(lines: Iterable[bytes], columns: dict[str, set[Any]], file: IO[bytes]) -> None:
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    file.write(codecs.BOM_UTF8)
    stream = codecs.getwriter("utf-8")(file)
    csv.writer(stream).writerow(map(_cell, columns))
    rows = ([_cell(row.get(name)) for name in columns] for row in map(orjson.loads, lines))
    csv.writer(stream, quoting=csv.QUOTE_STRINGS).writerows(rows)


def _write_parquet(lines: Iterable[bytes], columns: dict[str, set[Any]], file: IO[bytes]) -> None:
    """A column whose values have no one type holds their text."""
    import pyarrow
    import pyarrow.parquet

    choices = (
        ({str}, pyarrow.string()),
        ({bool}, pyarrow.bool_()),
        ({int, "long"}, pyarrow.int64()),
        ({int, float}, pyarrow.float64()),
        ({(list, str), (list, None)}, pyarrow.list_(pyarrow.string())),
        ({(list, float), (list, None)}, pyarrow.list_(pyarrow.float64())),
    )
    kinds = {
        name: next((kind for fit, kind in choices if types <= fit), pyarrow.string()) for name, types in columns.items()
    }
    known = {"cluster": pyarrow.int64(), "vector": pyarrow.list_(pyarrow.float32())}
    schema = pyarrow.schema({name: known.get(name, kind) for name, kind in kinds.items()})
    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for rows in _row_groups(lines):
            values = ([row.get(column.name) for row in rows] for column in schema)
            arrays = [
                list(map(_as_text, each)) if column.type == pyarrow.string() else each
                for column, each in zip(schema, values, strict=True)
            ]
            writer.write_table(pyarrow.table(arrays, schema=schema))


def _row_groups(lines: Iterable[bytes]) -> Iterator[list[Row]]:
    rows: list[Row] = []
    size = 0
    for line in lines:
        rows.append(orjson.loads(line))
        if (size := size + len(line)) >= _ROW_GROUP_BYTES:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows
