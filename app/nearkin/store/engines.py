"""How each kind of database is reached and set up."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from nearkin.errors import UsageError
from nearkin.settings import Settings
from nearkin_engine.errors import MissingExtraError

BUSY_SECONDS = 20
_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "5",
    "client_encoding": "utf8",
    "application_name": "nearkin",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir / "nearkin.db"))
    try:
        url = make_url(settings.database_url)
    except ArgumentError, ValueError:
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg", query={**_POSTGRESQL_DEFAULTS, **url.query})
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return URL.create("sqlite", database=str(Path(url.database or "").resolve()))
    raise UsageError("NEARKIN_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:///FILE.")


def sqlite_file(url: URL) -> Path | None:
    return Path(url.database or "") if url.drivername == "sqlite" else None


def open_engine(url: URL) -> Engine:
    # Parameters are hidden because errors reach the logs, and parameters are documents.
    pool: dict[str, Any] = {"pool_size": 4, "max_overflow": 12, "pool_timeout": BUSY_SECONDS, "hide_parameters": True}
    if url.drivername == "sqlite":
        engine = create_engine(url, connect_args={"timeout": BUSY_SECONDS, "isolation_level": None}, **pool)
        event.listen(engine, "connect", _tune_sqlite)
        return engine
    try:
        engine = create_engine(url, pool_pre_ping=True, **pool)
    except ImportError:
        raise MissingExtraError("PostgreSQL", "postgres") from None
    event.listen(engine, "connect", _tune_postgresql)
    return engine


def _tune_postgresql(connection: Any, _record: object) -> None:
    # Every large table is read in the order of an index. A plan made while it was small would go on scanning it.
    connection.execute("SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off")
    # A job's lock is an idle session, and a backup's transaction idles while builds are fetched. Keep-alives, and not
    # these timeouts, find the clients that are gone. Older servers lack some of them.
    connection.execute(
        "SELECT set_config(name, '0', false) FROM pg_settings "
        "WHERE name IN ('idle_session_timeout', 'idle_in_transaction_session_timeout', 'transaction_timeout')"
    )
    connection.commit()


def _tune_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in (
        "page_size = 8192",
        "journal_mode = WAL",
        "synchronous = FULL",
        "foreign_keys = ON",
        f"journal_size_limit = {64 * 2**20}",
    ):
        connection.execute(f"PRAGMA {pragma}")
