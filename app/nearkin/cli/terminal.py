"""Output. Results go to standard output and the rest to standard error; documents' text is never taken as control."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import orjson

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STAGES = {
    "read": "Reading",
    "store": "Storing",
    "wait": "Waiting for the job before",
    "analyse": "Analysing",
    "train": "Training",
    "cluster": "Clustering",
    "encode": "Encoding",
    "index": "Indexing",
    "check": "Checking",
}
STALE = "The latest documents wait for a build. Run `nearkin index`."


def plain(value: object) -> str:
    """A value on one line, with no escape codes."""
    return "" if value is None else _CONTROL.sub(" ", str(value))


def say(*lines: object) -> None:
    for line in lines:
        print(plain(line).encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def note(*lines: object) -> None:
    for line in lines:
        print(plain(line), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def emit_json(value: object) -> None:
    """Pydantic models may be among the values."""
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    sys.stdout.buffer.write(orjson.dumps(value, default=lambda model: model.model_dump(mode="json"), option=options))


def table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Columns that wrap to a terminal's width. In a pipe, a row is never broken."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[plain(f"{value:,}" if type(value) is int else value) for value in row] for row in rows]
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for at, header in enumerate(headers):
        numeric = all(type(row[at]) is int for row in rows)
        short = all(" " not in row[at] for row in cells)
        grid.add_column(header, justify="right" if numeric else "left", no_wrap=short, overflow="fold")
    for row in cells:
        grid.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 10_000, highlight=False).print(grid)


@contextmanager
def progress() -> Iterator[Callable[[str, float], None]]:
    """Yields `report(stage, fraction)`: a bar for each stage on a terminal, and elsewhere a line."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bars = Progress(*columns, console=Console(stderr=True), redirect_stdout=False, refresh_per_second=4)
    live = sys.stderr.isatty()
    tasks: dict[str, TaskID] = {}

    def report(stage: str, fraction: float) -> None:
        if stage not in tasks:
            for task in tasks.values():
                bars.update(task, completed=1)
            tasks[stage] = bars.add_task(_STAGES.get(stage, stage), total=1)
            if not live:
                note(f"{_STAGES.get(stage, stage)}...")
        bars.update(tasks[stage], completed=fraction)

    if not live:
        yield report
        return
    with bars:
        yield report
        for task in tasks.values():
            bars.update(task, completed=1)
