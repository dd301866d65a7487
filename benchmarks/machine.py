"""Processes, ports, clocks and tables for the benchmarks."""

import http.client
import itertools
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson

Json = dict[str, Any]


def read_lines(path: Path, count: int | None = None) -> Iterator[Json]:
    with path.open("rb") as lines:
        yield from map(orjson.loads, itertools.islice(lines, count))


def write_lines(path: Path, documents: Iterable[Json]) -> Path:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(document, option=orjson.OPT_APPEND_NEWLINE) for document in documents)
    return path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


class Client:
    """One kept connection to a server on loopback."""

    def __init__(self, port: int, headers: Mapping[str, str] | None = None) -> None:
        self.port = port
        self.headers = {"Content-Type": "application/json", **(headers or {})}
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=1800)

    def __call__(self, method: str, path: str, body: object = None) -> Any:
        data = body if body is None or isinstance(body, bytes) else orjson.dumps(body)
        try:
            self._connection.request(method, path, data, self.headers)
            response = self._connection.getresponse()
        except OSError:
            self.close()
            raise
        content = response.read()
        if response.status >= 300:
            raise ConnectionError(f"{method} {path} answered {response.status}: {content[:300]!r}")
        return orjson.loads(content) if content else None

    def close(self) -> None:
        self._connection.close()

    def wait(self, path: str, process: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + 300
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                self("GET", path)
                return
            time.sleep(0.05)
        raise SystemExit(f"{process.args!r} did not become ready; see its log.")


@contextmanager
def running(command: Sequence[str | Path], log: Path, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("ab") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True, **options)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(60)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def memory_mb(pid: int, field: str) -> float:
    """The largest value of a field of /proc/PID/status, in a process and its children."""
    folder = Path(f"/proc/{pid}")
    own = next(int(line.split()[1]) for line in (folder / "status").read_text().splitlines() if line.startswith(field))
    children = (folder / "task" / str(pid) / "children").read_text().split()
    return max([own / 1024, *(memory_mb(int(child), field) for child in children)])


def note(text: str) -> None:
    print(time.strftime("%X"), text, file=sys.stderr, flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(shown, row)) + " |")
    print(flush=True)


def shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)
