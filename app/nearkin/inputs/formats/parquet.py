"""Parquet."""

from collections.abc import Iterator
from typing import Any

import pyarrow
import pyarrow.parquet
from pyarrow import compute

from nearkin.inputs.errors import InputError
from nearkin.inputs.formats.nested import flatten
from nearkin.inputs.limits import MAX_ROW_SIZE, MAX_ROW_VALUES, MB
from nearkin.inputs.options import InputOptions
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import CELL_SIZE, METADATA_COLUMN, Records, Table, record_blocks

_BATCH_ROWS = 128


def read(file: File, options: InputOptions) -> Iterator[Table]:
    """The file's table, read a few rows at a time."""
    table = Table(Reading(file.name, "Parquet", skip_bad_rows=options.skip_bad_rows), typed=True)
    table.blocks = record_blocks(table, _records(file, table))
    yield table


def _records(file: File, table: Table) -> Records:
    number = 0
    try:
        with file.path.open("rb") as stream:
            metadata = pyarrow.parquet.read_metadata(stream)
            batch_rows, repeating = _plan(file, metadata)
            parquet = pyarrow.parquet.ParquetFile(stream, buffer_size=MB, read_dictionary=repeating)
            # pandas saves a frame's row numbers under this name.
            fields = [field for field in parquet.schema_arrow if not field.name.startswith("__index_level_")]
            schema = pyarrow.schema(map(_in_microseconds, fields))
            for batch in parquet.iter_batches(batch_rows, columns=schema.names, use_threads=False):
                size = sum(map(_decoded_size, batch.columns))
                if size > min(file.budget.limit("bytes"), MAX_ROW_SIZE * len(batch)):
                    raise InputError(f"{file.name}, row {number + 1}: it expands past the limit for a row.")
                for row in batch.cast(schema, safe=False).to_pylist(maps_as_pydicts="strict"):
                    number += 1
                    if isinstance(own := row.get(METADATA_COLUMN), dict):
                        # A struct has every key in every row.
                        row[METADATA_COLUMN] = {key: value for key, value in own.items() if value is not None}
                    yield number, flatten(row), size // len(batch)
                table.done = number / max(metadata.num_rows, 1)
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        raise InputError(
            f"{file.name}, row {number + 1}: the Parquet file is damaged or truncated ({error}). Export it again."
        ) from None


def _plan(file: File, metadata: Any) -> tuple[int, list[str]]:
    """How many rows are safe to decode at once, and the columns of lists whose repeated values must stay shared.

    Parquet stores a repeated value once, so all that bounds one value is the size of its column's chunk.
    Raises InputError if the footer already shows the file to be past the limits.
    """
    budget = file.budget
    budget.check("rows", metadata.num_rows)
    largest, values, repeating = 1, 0, set()
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        chunks = list(map(group.column, range(group.num_columns)))
        size, count = sum(chunk.total_uncompressed_size for chunk in chunks), sum(chunk.num_values for chunk in chunks)
        if count > MAX_ROW_VALUES * max(group.num_rows, 1):
            raise InputError(f"{file.name}: its rows have more than {MAX_ROW_VALUES:,} values each.")
        budget.spend("bytes", size)
        largest, values = max(largest, size), values + count
        repeating |= {
            chunk.path_in_schema for chunk in chunks if chunk.num_values > group.num_rows and chunk.has_dictionary_page
        }
    budget.check("characters", CELL_SIZE * values)
    return max(1, min(_BATCH_ROWS, budget.limit("bytes") // 4 // largest)), sorted(repeating)


def _decoded_size(array: Any) -> int:
    """About how many bytes an array takes once each repeated value is a copy."""
    if isinstance(array, pyarrow.DictionaryArray):
        if not pyarrow.types.is_primitive(array.type.value_type):
            return compute.sum(compute.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    elif isinstance(array, pyarrow.StructArray):
        return sum(map(_decoded_size, array.flatten()))
    elif isinstance(array, pyarrow.ListArray | pyarrow.LargeListArray | pyarrow.FixedSizeListArray):
        return _decoded_size(array.values) + CELL_SIZE * len(array.values)
    return int(array.nbytes)


def _in_microseconds(field: Any) -> Any:
    """Python's times have no nanoseconds."""
    timed = pyarrow.types.is_timestamp(field.type)
    return field.with_type(pyarrow.timestamp("us", field.type.tz)) if timed else field
