"""`nearkin related`."""

from pathlib import Path
from typing import Annotated

import typer

from nearkin import limits
from nearkin.cli import calls
from nearkin.cli.calls import CollectionName
from nearkin.cli.outputs import destination
from nearkin.cli.search import FilterFlags, parse_filter
from nearkin.report import exports

commands = calls.group()


@commands.command()
@calls.with_settings
def related(
    k: Annotated[int, typer.Option("--k", "-k", metavar="N", min=1, max=limits.MAX_K, help="Most hits for each.")] = 10,
    filters: FilterFlags = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here in place of standard output.")] = None,
    collection: CollectionName = None,
) -> None:
    """Write every document's nearest neighbours as JSON Lines. A filter limits both the documents and their hits."""
    allowed = parse_filter(filters)
    with calls.existing_database() as database, destination(database.settings, out) as file:
        chosen = calls.choose(database, collection)

        from nearkin.operations.related import neighbours
        from nearkin.search.live import LiveCollections

        exports.write_json_lines(neighbours(LiveCollections(database).current(chosen), k, allowed), file)
