"""Sends requests with wrk."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.machine import Client, Json, write_lines

_SCRIPT = """
local requests, at = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("POST", nil, nil, body) end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
function done(summary, latency)
  local e = summary.errors
  print(summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


class Load(NamedTuple):
    rate: float
    median_ms: float
    p99_ms: float


def load(client: Client, path: str, bodies: Sequence[Json], connections: int, seconds: int) -> Load:
    """Posts the bodies in turn for so many seconds. Any failed request ends the benchmark."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "load.lua")
        script.write_text(_SCRIPT)
        headers = [part for name, value in client.headers.items() for part in ("-H", f"{name}: {value}")]
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", str(script), *headers]
        file = write_lines(Path(folder, "bodies"), bodies)
        output = subprocess.check_output(["wrk", *options, f"http://127.0.0.1:{client.port}{path}", "--", str(file)])
    rate, median, p99, errors = map(float, output.splitlines()[-1].split())
    if errors:
        raise SystemExit(f"{errors:.0f} requests to {path} failed.")
    return Load(rate, median, p99)
