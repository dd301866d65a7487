"""Running the API: uvicorn's workers, and the job scheduler beside them."""

import os
import resource
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from nearkin import logs
from nearkin.api import request_counts
from nearkin.api.loopback import is_loopback
from nearkin.errors import ServiceError, UsageError
from nearkin.jobs.scheduler import Scheduler
from nearkin.settings import Settings
from nearkin.store.database import Database

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
_DRAIN_SECONDS = 20


def address(settings: Settings) -> str:
    return f"http://{f'[{settings.host}]' if ':' in settings.host else settings.host}:{settings.port}"


def check(settings: Settings, *, auth: bool) -> None:
    """Raise if the server could not start, before anything is done on its behalf."""
    if not auth and not is_loopback(settings.host):
        raise UsageError(f"--no-auth is allowed on loopback only, and {settings.host} is not. Drop it and use keys.")
    _bind(settings.host, settings.port, False).close()


def serve(database: Database, *, auth: bool) -> None:
    """Serve until SIGINT or SIGTERM, then finish the requests in hand. NumPy must not have been imported yet."""
    settings = database.settings
    logs.configure(settings.log_level)
    scheduler = Scheduler(database, dict(os.environ))
    # A worker has one query on one core; only jobs gain from the libraries' own threads.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    # Each mapped file of each collection keeps a descriptor.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    config = uvicorn.Config(
        partial(_application, settings, auth),
        factory=True,
        workers=settings.workers,
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        # Longer than a proxy's usual minute, so that the proxy is the one to close.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
        timeout_worker_healthcheck=60,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        tempfile.TemporaryDirectory(prefix="nearkin-metrics-") as metrics,
        scheduler.running(),
        suppress(KeyboardInterrupt),
    ):
        os.environ[request_counts.FOLDER_VARIABLE] = metrics
        logs.log("info", "serving", address=address(settings), workers=settings.workers, auth=auth)
        if settings.workers == 1:
            uvicorn.Server(config).run([_bind(settings.host, settings.port, False)])
        else:
            # Only Linux spreads connections between the sockets of one port.
            own = sys.platform == "linux"
            listener: Any = _OwnSocket(settings) if own else _bind(settings.host, settings.port, False)
            Multiprocess(config, [listener]).run()


def _application(settings: Settings, auth: bool) -> Any:
    from nearkin.api.application import create

    return create(settings, auth=auth)


class _OwnSocket:
    """Becomes a new socket in each worker that unpickles it.

    From one shared socket, the worker that wakes first takes a client's whole pool of connections.
    """

    def __init__(self, settings: Settings) -> None:
        self._address = (settings.host, settings.port)

    def __reduce__(self) -> tuple[Any, ...]:
        return _bind, (*self._address, True)


def _bind(host: str, port: int, shared: bool) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048, reuse_port=shared)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise ServiceError(f"Cannot listen on {host}:{port}: {reason}. Choose another --port or --host.") from None
