"""The flags that bound a period."""

from typing import TYPE_CHECKING, Annotated

import typer

from nearkin.cli.terminal import counted, note
from nearkin.documents.fields import DATE_FIELD

if TYPE_CHECKING:
    from nearkin.search.live import LiveCollection

Since = Annotated[
    str | None, typer.Option(metavar="WHEN", help="The period's start: a date, a time, or a span back such as 7d.")
]
Until = Annotated[str | None, typer.Option(metavar="WHEN", help="Its end, which is included.")]
FLAGS = "--since", "--until"


def note_undated(live: LiveCollection) -> None:
    """Say how many documents no period can hold."""
    if undated := live.searcher.snapshot.count(live.conditions({DATE_FIELD: {"exists": False}})):
        note(f"Left out: {counted(undated, 'document')} with no date. `nearkin index --date-field` names the column.")
