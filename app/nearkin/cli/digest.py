"""`nearkin digest`."""

from pathlib import Path
from typing import Annotated

import typer

from nearkin.cli import calls, periods, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.outputs import destination
from nearkin.cli.search import FilterFlags, parse_filter
from nearkin.errors import UsageError
from nearkin.report import digest as pages

commands = calls.group()
_FORMATS = {".html": pages.as_html, ".htm": pages.as_html} | dict.fromkeys(("", ".md", ".markdown"), pages.as_markdown)


@commands.command()
@calls.with_settings
def digest(
    since: periods.Since = "7d",
    until: periods.Until = None,
    filters: FilterFlags = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An .html or .md file, in place of Markdown on standard output.")
    ] = None,
    collection: CollectionName = None,
    as_json: AsJson = False,
) -> None:
    """Write one page on a period: its incidents, top stories, what grew, and repeated questions with no answer."""
    allowed, render = parse_filter(filters), _FORMATS.get(out.suffix.lower() if out else "")
    if render is None:
        raise UsageError("--out: name a file that ends in .html or .md.")
    with calls.existing_database() as database, destination(database.settings, out) as file:
        chosen = calls.choose(database, collection)

        from nearkin.operations.digest import gather
        from nearkin.search.live import LiveCollections

        live = LiveCollections(database).current(chosen)
        found = gather(live, since or "7d", until, allowed)
        periods.note_undated(live)
        if out or not as_json:
            file.write(render(pages.sections(chosen.name, found, live.zone)).encode())
    if as_json:
        terminal.emit_json(found)
