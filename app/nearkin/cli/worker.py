"""`nearkin worker`."""

import os
import signal
from contextlib import suppress
from typing import Annotated

import typer

from nearkin import logs
from nearkin.cli import calls
from nearkin.jobs.scheduler import Scheduler
from nearkin.settings import load_settings
from nearkin.store.database import Database

commands = calls.group()


@commands.command()
@calls.with_settings
def worker(
    processes: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Jobs at once. Default: NEARKIN_BUILD_PROCESSES, and at least 1."),
    ] = None,
) -> None:
    """Run the build jobs that are asked for or fall due, and serve nothing. Any number of workers may run."""
    settings = load_settings(build_processes=processes or max(1, load_settings().build_processes))
    logs.configure(settings.log_level)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Database.open(settings) as database, suppress(KeyboardInterrupt), Scheduler(database, os.environ).running():
        logs.log("info", "working", processes=settings.build_processes, build_store=settings.build_store)
        while True:
            signal.pause()
