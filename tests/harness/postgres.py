"""A PostgreSQL server for tests: a throwaway one on loopback, or the one that NEARKIN_TEST_DATABASE_URL names."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import make_url

from tests.harness.machine import free_port, require


class Postgres:
    def __init__(self, url):
        self.url = url

    @contextmanager
    def database(self):
        """The URL of a new, empty database, which is dropped afterwards."""
        name = f"nearkin_test_{secrets.token_hex(6)}"
        self._execute(f"CREATE DATABASE {name}")
        try:
            yield make_url(self.url).set(database=name).render_as_string(hide_password=False)
        finally:
            self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _execute(self, sql):
        import psycopg

        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(sql)


class OwnPostgres(Postgres):
    """A server that a test may stop and start again."""

    def __init__(self, programs, folder):
        self._programs, self._folder, self._port = programs, folder, free_port()
        super().__init__(f"postgresql://postgres@127.0.0.1:{self._port}/postgres")
        self._run("initdb", "--no-sync", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C")

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "--options", options)

    def stop(self):
        if (self._folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, check=True, capture_output=True, cwd=self._folder, user=_owner())


def _owner():
    """PostgreSQL refuses to run as root."""
    return "postgres" if os.geteuid() == 0 else None


@contextmanager
def own_postgres():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    require(found, "PostgreSQL")
    with tempfile.TemporaryDirectory(prefix="nearkin-postgres-") as folder:
        if _owner():
            shutil.chown(folder, _owner())
        server = OwnPostgres(Path(found).parent, Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
