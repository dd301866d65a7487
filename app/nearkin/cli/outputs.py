"""Where a command's output goes."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from nearkin.cli.terminal import STALE, note
from nearkin.settings import Settings
from nearkin.store.outputs import output_file


@contextmanager
def destination(settings: Settings, out: Path | None) -> Iterator[IO[bytes]]:
    """Standard output, or a private file that appears only once it is whole."""
    if out is None:
        yield sys.stdout.buffer
        sys.stdout.flush()
    else:
        with output_file(settings, out) as file:
            yield file
        note(f"Wrote {out}.")


def print_response(response: dict[str, Any], show: Callable[[dict[str, Any]], None]) -> None:
    """With a warning first if some documents are missing from it."""
    if response["stale"]:
        note(STALE)
    show(response)
