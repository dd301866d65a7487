"""The database: transactions, a cheap path for single reads, and locks that end with their process."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection as Connection
from sqlalchemy import exc, inspect, text

from nearkin.errors import ConflictError, NotFoundError
from nearkin.settings import Settings
from nearkin.store import engines
from nearkin.store.locks import file_lock, folder_lock
from nearkin.store.schema import REVISION
from nearkin.store.statements import Row, execute, with_placeholders
from nearkin_engine.errors import UnavailableError

_READ_ONLY = "25006"
"""The SQLSTATE of a write to a PostgreSQL server that only reads, such as a primary that has become a standby."""


class Database:
    """Safe to share between threads. Every failure that may pass is raised as UnavailableError."""

    def __init__(self, settings: Settings, *, create: bool = True) -> None:
        self.settings = settings
        url = engines.database_url(settings)
        self.file = engines.sqlite_file(url)
        if self.file and not self.file.exists():
            if not create:
                raise NotFoundError(
                    f"There is no data in {settings.data_dir}. Run `nearkin index FILE`, or set NEARKIN_DATA_DIR.",
                    "no_data",
                )
            settings.folder()
            self.file.touch(mode=0o600)
        self.engine = engines.open_engine(url)
        driver: Any = self.engine.dialect.loaded_dbapi
        self._away = (driver.OperationalError, driver.InterfaceError)
        self._idle: list[Any] = []
        self._writer = threading.Lock()

    @classmethod
    def open(cls, settings: Settings, *, create: bool = True) -> Self:
        """The database, brought to the current schema."""
        database = cls(settings, create=create)
        try:
            database._migrate()
        except exc.DatabaseError as error:
            raise ConflictError(
                f"The database cannot be used: {_first_line(error.orig)}. Check NEARKIN_DATABASE_URL and the user's "
                "rights, or restore a backup into an empty folder.",
                "unusable_database",
            ) from None
        return database

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close_idle()

    def close_idle(self) -> None:
        """Close the connections that are not in use."""
        self._drop_idle()
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A transaction that sees one snapshot."""
        with self._connection() as connection:
            connection.exec_driver_sql("BEGIN" if self.file else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is durable once the block ends."""
        with self._sole_writer(), self._connection() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    @contextmanager
    def fill(self) -> Iterator[Connection]:
        """A transaction with no journal, for a scratch SQLite file that is thrown away if anything fails."""
        with self._connection() as connection:
            for sql in ("PRAGMA journal_mode = OFF", "PRAGMA synchronous = OFF", "BEGIN"):
                connection.exec_driver_sql(sql)
            yield connection
            connection.commit()

    def ping(self) -> None:
        self.rows("SELECT 1")

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        """One read with `?` placeholders, on a kept connection of the driver's own: microseconds in SQLite."""
        try:
            connection, kept = self._idle.pop(), True
        except IndexError:
            connection, kept = self._detached(), False
        try:
            found: list[Row] = connection.execute(with_placeholders(sql, self.file is not None), parameters).fetchall()
        except self._away as error:
            connection.close()
            self._drop_idle()
            if kept:
                # The server may have restarted since the connection was last used.
                return self.rows(sql, parameters)
            raise _unavailable(error) from None
        self._idle.append(connection)
        return found

    @contextmanager
    def lock(self, name: str) -> Iterator[bool]:
        """Try for a lock, and yield whether it is held. It spans machines on PostgreSQL, and dies with its process."""
        if self.file:
            with file_lock(_lock_folder(self.file) / name) as held:
                yield held
            return
        connection = self._detached()
        try:
            with self._translated():
                # The server then notices within a minute that the holder's machine has gone.
                connection.execute("SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 10")
                connection.execute("SET tcp_keepalives_count = 3")
                held = connection.execute("SELECT pg_try_advisory_lock(%s)", [_lock_number(name)]).fetchone()[0]
            yield held
        finally:
            with suppress(*self._away):
                connection.execute("SELECT pg_advisory_unlock_all()")
            connection.close()

    @contextmanager
    def outside_transaction(self) -> Iterator[Any]:
        """A connection of the driver's own, for statements such as VACUUM that no transaction may hold."""
        with self._sole_writer(), closing(self._detached()) as connection, self._translated():
            if not self.file:
                connection.execute("SET statement_timeout = 0")
            yield connection

    def _sole_writer(self) -> AbstractContextManager[None]:
        return self._sqlite_writer(self.file) if self.file else nullcontext()

    @contextmanager
    def _sqlite_writer(self, file: Path) -> Iterator[None]:
        """Excludes every other writer of any process, until the commit and the checkpoint that follows it are over.

        SQLite's own lock ends before that checkpoint. Up to version 3.51.2, a commit that resets the write-ahead log
        while another connection starts a checkpoint can corrupt the database (sqlite.org/wal.html#walresetbug).
        """
        deadline = time.monotonic() + engines.BUSY_SECONDS
        # Processes wait by polling, so a process's threads queue here first.
        if self._writer.acquire(timeout=engines.BUSY_SECONDS):
            try:
                with folder_lock(_lock_folder(file), deadline) as held:
                    if held:
                        yield
                        return
            finally:
                self._writer.release()
        raise UnavailableError("The database is busy with other writes. Try again shortly.")

    def _migrate(self) -> None:
        with self.read() as connection:
            if inspect(connection).has_table("alembic_version"):
                found = connection.scalar(text("SELECT version_num FROM alembic_version"))
                if found == REVISION:
                    return
                if found > REVISION:
                    raise ConflictError(
                        f"The database has schema {found}, and this release knows up to {REVISION}. Upgrade nearkin.",
                        "newer_database",
                    )
        from alembic.command import upgrade
        from alembic.config import Config

        with self.write() as connection:
            if not self.file:
                execute(connection, "SELECT pg_advisory_xact_lock(?)", [_lock_number("migration")])
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "nearkin_migrations:")
            upgrade(config, "head")

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        with self._translated(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (exc.OperationalError, exc.InterfaceError) as error:
            raise _unavailable(error.orig) from None
        except exc.TimeoutError:
            raise UnavailableError("Every database connection is busy. Try again shortly.") from None
        except self._away as error:
            raise _unavailable(error) from None
        except Exception as error:
            cause = error.orig if isinstance(error, exc.DBAPIError) else error
            if getattr(cause, "sqlstate", None) != _READ_ONLY:
                raise
            # After a failover, only new connections reach the server that takes writes.
            self.close_idle()
            raise UnavailableError("The database takes no writes now: it is read-only. Try again shortly.") from None

    def _detached(self) -> Any:
        """A connection outside the pool, on which each statement is its own transaction."""
        with self._translated():
            pooled = self.engine.raw_connection()
            connection: Any = pooled.driver_connection
            pooled.detach()
            if isinstance(connection, sqlite3.Connection):
                # Mapped pages are shared between workers, and a hit is read without a system call.
                connection.execute(f"PRAGMA mmap_size = {2**40}")
            else:
                connection.autocommit = True
        return connection

    def _drop_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()


def _lock_folder(file: Path) -> Path:
    return file.with_name(file.name + "-locks")


def _lock_number(name: str) -> int:
    return int.from_bytes(sha256(f"nearkin {name}".encode()).digest()[:8], signed=True)


def _first_line(error: BaseException | None) -> str:
    return str(error).partition("\n")[0].rstrip(".")


def _unavailable(error: BaseException | None) -> UnavailableError:
    return UnavailableError(
        f"The database is not available: {_first_line(error)}. Check that it runs and has disk space, then try again."
    )
