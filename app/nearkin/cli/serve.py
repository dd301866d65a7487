"""`nearkin serve` and `nearkin demo`."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from nearkin.api import server
from nearkin.cli import calls
from nearkin.cli.terminal import note, say
from nearkin.errors import ServiceError
from nearkin.settings import Settings, load_settings
from nearkin.store import keys
from nearkin.store.database import Database

commands = calls.group()
_DEMO_OPTIONS = {"tickets": ("--predict", "queue")}
Port = Annotated[int | None, typer.Option(metavar="N", help="Overrides NEARKIN_PORT. Default: 8000.")]


@commands.command()
@calls.with_settings
def serve(
    host: Annotated[str | None, typer.Option(help="Overrides NEARKIN_HOST. Default: 127.0.0.1.")] = None,
    port: Port = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Processes, one a core; overrides NEARKIN_WORKERS. Default: 1.")
    ] = None,
    root_path: Annotated[
        str | None, typer.Option(metavar="PATH", help="The prefix that a proxy strips; overrides NEARKIN_ROOT_PATH.")
    ] = None,
    no_auth: Annotated[bool, typer.Option("--no-auth", help="Ask for no key. Allowed on loopback only.")] = False,
) -> None:
    """Serve every collection over HTTP, and run the build jobs that are asked for or fall due."""
    settings = load_settings(host=host, port=port, workers=workers, root_path=root_path)
    server.check(settings, auth=not no_auth)
    with Database.open(settings) as database:
        if sys.stderr.isatty():
            calls.announce(database)
            note(f"Page: {server.address(settings)}/", f"API:  {server.address(settings)}/docs")
        # A key is shown only to a person: a service's output ends up in logs.
        if not no_auth and sys.stdout.isatty() and sys.stdin.isatty() and not keys.every(database):
            secret = keys.create(database, "admin", name="first key")[1]
            say("", "There was no key, so here is an admin key. It is shown only this once:", "", f"  {secret}", "")
        server.serve(database, auth=not no_auth)


@commands.command()
def demo(port: Port = None) -> None:
    """Index the built-in samples into a temporary folder, and serve them on loopback with no key."""
    from nearkin.samples import sample_files

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="nearkin-demo-") as folder:
        settings = load_settings(host="127.0.0.1", port=port, workers=1, log_level="warning").within(Path(folder))
        server.check(settings, auth=False)
        with Database.open(settings) as database:
            _index(settings, sample_files(settings.folder("samples")))
            address = server.address(settings)
            query = '{"text": "The VPN connection keeps dropping", "k": 3}'
            say(
                "",
                f"Page: {address}/",
                f"API:  {address}/docs",
                f"Try:  curl {address}/v1/collections/tickets/similar -H 'Content-Type: application/json' -d '{query}'",
                "",
                "Ctrl+C stops the demo and removes its data.",
            )
            sys.stdout.flush()
            server.serve(database, auth=False)


def _index(settings: Settings, samples: dict[str, Path]) -> None:
    """In processes of their own, since building lowers the priority and starts the libraries' threads."""
    note(f"Indexing the samples: {', '.join(samples)}...")
    environment = os.environ | settings.environment()
    command = [sys.executable, "-P", "-m", "nearkin.cli", "index"]
    processes = [
        subprocess.Popen(
            [*command, path, "-c", name, *_DEMO_OPTIONS.get(name, ())],
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        for name, path in samples.items()
    ]
    failures = [errors for process in processes if (errors := process.communicate()[1]) and process.returncode]
    if failures:
        raise ServiceError(f"Indexing the samples failed. {failures[0].decode(errors='replace').splitlines()[-1]}")
