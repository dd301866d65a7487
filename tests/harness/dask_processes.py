"""A real Dask scheduler and worker processes, on loopback."""

import subprocess
import sys
from contextlib import contextmanager

from distributed import Client

from tests.harness.machine import free_port

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class DaskProcesses:
    """`workers` maps the name of each worker that was started to its process."""

    def __init__(self, folder):
        port = free_port()
        self._folder, self.address, self.workers = folder, f"tcp://127.0.0.1:{port}", {}
        self.scheduler = self._start("scheduler", "--port", str(port))

    def add_worker(self):
        name = f"worker{len(self.workers)}"
        self.workers[name] = self._start("worker", self.address, "--name", name, "--nthreads", "1", "--no-nanny")

    def holders(self):
        """The processes of the workers that hold a task's result."""
        workers = self.client.scheduler_info()["workers"]
        return [self.workers[workers[address]["name"]] for address, keys in self.client.has_what().items() if keys]

    def _start(self, *arguments):
        with (self._folder / "log").open("ab") as log:
            command = [sys.executable, "-m", "dask", *arguments, *_LOOPBACK]
            return subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)


@contextmanager
def own_dask(folder, workers=2):
    dask = DaskProcesses(folder)
    try:
        for _ in range(workers):
            dask.add_worker()
        with Client(dask.address, timeout=180, set_as_default=False) as dask.client:
            dask.client.wait_for_workers(workers, timeout=180) if workers else None
            yield dask
    finally:
        for process in (dask.scheduler, *dask.workers.values()):
            process.kill()
            process.wait()
