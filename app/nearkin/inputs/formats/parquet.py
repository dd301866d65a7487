"""Parquet."""

from collections.abc import Iterator
from typing import Any

import pyarrow
import pyarrow.parquet

from nearkin.inputs.columns.mapping import METADATA_COLUMN
from nearkin.inputs.errors import InputError
from nearkin.inputs.formats.nested import flatten
from nearkin.inputs.options import InputOptions
from nearkin.inputs.reading import Reading
from nearkin.inputs.sources import File
from nearkin.inputs.tables import Table, record_blocks

_BATCH_ROWS = 128


def parquet_table(file: File, options: InputOptions) -> Table:
    """The file's table, read a few rows at a time."""
    table = Table(Reading(file.name, "Parquet", skip_bad_rows=options.skip_bad_rows), typed=True)
    table.blocks = record_blocks(table, _records(file, table))
    return table


def _records(file: File, table: Table) -> Iterator[tuple[int, dict[str, Any], int]]:
    number = 0
    try:
        with file.path.open("rb") as stream, pyarrow.parquet.ParquetFile(stream, buffer_size=2**20) as parquet:
            # pandas saves a frame's row numbers under this name.
            fields = [field for field in parquet.schema_arrow if not field.name.startswith("__index_level_")]
            schema = pyarrow.schema(map(_in_microseconds, fields))
            for batch in parquet.iter_batches(_BATCH_ROWS, columns=schema.names, use_threads=False):
                for row in batch.cast(schema, safe=False).to_pylist(maps_as_pydicts="strict"):
                    number += 1
                    if isinstance(row.get(METADATA_COLUMN), dict):
                        # A struct has every key in every row.
                        row[METADATA_COLUMN] = {
                            key: value for key, value in row[METADATA_COLUMN].items() if value is not None
                        }
                    yield number, flatten(row), batch.nbytes // len(batch)
                table.done = number / max(parquet.metadata.num_rows, 1)
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        raise InputError(
            f"{file.name}, row {number + 1}: the Parquet file is damaged or truncated ({error}). Export it again."
        ) from None


def _in_microseconds(field: Any) -> Any:
    """Python's times have no nanoseconds."""
    timed = pyarrow.types.is_timestamp(field.type)
    return field.with_type(pyarrow.timestamp("us", field.type.tz)) if timed else field
