"""Locks on files, which end with the process that holds them."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_FIRST_PAUSE, _LONGEST_PAUSE = 0.0005, 0.02


@contextmanager
def file_lock(path: Path) -> Iterator[bool]:
    """Try once for a lock, and yield whether it is held. The holder removes the file as it leaves."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with path.open("ab") as file:
        # A lock on a removed file excludes nobody.
        held = try_lock(file.fileno()) and os.fstat(file.fileno()).st_nlink > 0
        try:
            yield held
        finally:
            if held:
                path.unlink(missing_ok=True)


@contextmanager
def folder_lock(folder: Path, deadline: float) -> Iterator[bool]:
    """Wait for a lock on a folder until a `time.monotonic` deadline, and yield whether it is held."""
    folder.mkdir(mode=0o700, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        pause = _FIRST_PAUSE
        while not (held := try_lock(descriptor)) and time.monotonic() < deadline:
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        yield held
    finally:
        os.close(descriptor)


def try_lock(descriptor: int) -> bool:
    """Try once for an exclusive lock on an open file."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
