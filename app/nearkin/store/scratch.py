"""Working folders inside the data folder. One that a killed process leaves may hold documents, so it is cleared."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from nearkin.settings import Settings


@contextmanager
def scratch_folder(settings: Settings) -> Iterator[Path]:
    """A new folder, locked while the block runs and removed afterwards."""
    clear_abandoned(settings)
    parent = settings.folder("scratch")
    with ExitStack() as stack:
        with _locked(parent, fcntl.LOCK_EX):
            folder = Path(tempfile.mkdtemp(dir=parent))
            stack.enter_context(_locked(folder, fcntl.LOCK_EX))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def clear_abandoned(settings: Settings) -> None:
    parent = settings.folder("scratch")
    with _locked(parent, fcntl.LOCK_EX):
        for folder in parent.iterdir():
            with suppress(BlockingIOError, FileNotFoundError), _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path, operation: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, operation)
        yield
    finally:
        os.close(descriptor)
