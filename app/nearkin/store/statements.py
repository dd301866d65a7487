"""Plain SQL with `?` placeholders, for both databases, where compiling an expression would cost more than the query."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Table

Row = tuple[Any, ...]
CHUNK = 500
"""Most values in one IN list."""


def chunks(values: Sequence[Any], size: int = CHUNK) -> Iterator[Sequence[Any]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def marks(values: Sequence[object]) -> str:
    """The placeholders of an IN list."""
    return "?," * (len(values) - 1) + "?"


def execute(connection: Connection, sql: str, parameters: Sequence[Any] = ()) -> Any:
    return connection.exec_driver_sql(with_placeholders(sql, connection.dialect.name == "sqlite"), tuple(parameters))


def execute_each(connection: Connection, sql: str, rows: Sequence[Row]) -> None:
    if rows:
        connection.exec_driver_sql(with_placeholders(sql, connection.dialect.name == "sqlite"), list(rows))


def look_up(connection: Connection, select: str, collection_id: int, column: str, values: Sequence[Any]) -> list[Row]:
    """The rows of `SELECT … FROM table` that a collection has with these values of a unique column."""
    where = f"{select} WHERE collection_id = ? AND {column}"
    if connection.dialect.name == "sqlite":
        found = (execute(connection, f"{where} IN ({marks(part)})", (collection_id, *part)) for part in chunks(values))
        return [row for rows in found for row in rows.all()]
    if not values:
        return []
    # Given a list, PostgreSQL reads the whole of any collection that has outgrown its statistics, as in an import.
    array = "?::bytea[]" if isinstance(values[0], bytes) else "?::text[]"
    sql = f"SELECT found.* FROM unnest({array}) AS wanted, LATERAL ({where} = wanted LIMIT 1) AS found"
    return list(execute(connection, sql, (list(values), collection_id)).all())


def insert_rows(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Insert whole rows, in the table's column order, the quickest way that the database has."""
    if not rows:
        return
    target = f"{table.name} ({', '.join(table.columns.keys())})"
    if connection.dialect.name == "sqlite":
        execute_each(connection, f"INSERT INTO {target} VALUES ({marks(rows[0])})", rows)
        return
    cursor: Any = connection.connection.cursor()
    with cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def with_placeholders(sql: str, sqlite: bool) -> str:
    return sql if sqlite else sql.replace("?", "%s")
