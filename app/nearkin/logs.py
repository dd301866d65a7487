"""Structured logs: one JSON object a line on standard error, with no documents' text and no keys."""

import logging
import os
import time
import traceback
from contextlib import suppress

import orjson

_LEVELS = {"info": 0, "warning": 1, "error": 2}
_threshold = _LEVELS["warning"]


def log(level: str, event: str, **facts: object) -> None:
    """Write a line in one call, so that the lines of several workers never mix."""
    if _LEVELS[level] >= _threshold:
        line = {"time": round(time.time(), 3), "level": level, "event": event, **facts}
        with suppress(OSError):
            os.write(2, orjson.dumps(line, default=str, option=orjson.OPT_APPEND_NEWLINE))


def origin(error: BaseException) -> dict[str, object]:
    """An unexpected error's type and stack. Its message is left out, since it may quote a document."""
    frames = traceback.extract_tb(error.__traceback__)[-12:]
    return {"error": type(error).__name__, "stack": [f"{f.filename}:{f.lineno} {f.name}" for f in frames]}


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        level = "error" if record.levelno >= logging.ERROR else "warning"
        log(level, record.name, message=record.getMessage().strip(), **(origin(error) if error else {}))


def configure(level: str) -> None:
    """Set this process's level, and give libraries' warnings the same form."""
    global _threshold
    _threshold = _LEVELS[level]
    logging.basicConfig(handlers=[_Handler()], level=logging.WARNING, force=True)
