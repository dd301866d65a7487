"""nearkin as a user runs it: through its command line, with a key."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.machine import Client, free_port, running

_COMMAND = str(Path(sys.executable).with_name("nearkin"))


class Run(NamedTuple):
    output: bytes
    seconds: float
    peak_mb: float


class Serving(NamedTuple):
    client: Client
    pid: int
    start_seconds: float


class Installation:
    def __init__(self, folder: Path, database_url: str = "") -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEARKIN_")}
        self._environment = inherited | {"NEARKIN_DATA_DIR": str(folder / "data"), "NEARKIN_DATABASE_URL": database_url}

    def run(self, *arguments: str | Path, keep_output: bool = True) -> Run:
        started = time.perf_counter()
        with (self.folder / "commands.log").open("ab") as log:
            destination = subprocess.PIPE if keep_output else subprocess.DEVNULL
            process = subprocess.Popen([_COMMAND, *arguments], env=self._environment, stdout=destination, stderr=log)
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"nearkin {arguments[0]} failed: {(self.folder / 'commands.log').read_text()[-500:]}")
        return Run(output, time.perf_counter() - started, usage.ru_maxrss / 1024)

    @contextmanager
    def serving(self, workers: int = 2, **settings: str) -> Iterator[Serving]:
        key = self.run("keys", "create", "--role", "admin").output.decode().strip()
        client = Client(free_port(), {"Authorization": f"Bearer {key}"})
        command = [_COMMAND, "serve", "--port", str(client.port), "--workers", str(workers)]
        started = time.perf_counter()
        with running(command, self.folder / "server.log", env=self._environment | settings) as process:
            client.wait("/readyz", process)
            yield Serving(client, process.pid, time.perf_counter() - started)
