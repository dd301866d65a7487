"""`nearkin duplicates`."""

from typing import Annotated

import typer

from nearkin.cli import calls, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.search import FilterFlags, parse_filter
from nearkin.cli.terminal import counted, note, say
from nearkin.errors import cut_list
from nearkin.schemas.duplicates import DuplicatesRequest

commands = calls.group()


@commands.command()
@calls.with_settings
def duplicates(
    collection: CollectionName = None,
    filters: FilterFlags = None,
    min_probability: Annotated[
        float, typer.Option(metavar="P", help="Join documents at least this likely to be duplicates.")
    ] = 0.5,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Most groups; by default, all.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the groups of documents that report the very same problem or event, the likeliest first."""
    given = {"filter": parse_filter(filters), "min_probability": min_probability, "limit": limit}
    request = calls.validated(DuplicatesRequest, given)
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)

        from nearkin.operations.duplicates import find_groups
        from nearkin.search.live import LiveCollections

        found = find_groups(LiveCollections(database).current(chosen), request)
    if as_json:
        terminal.emit_json(found)
        return
    for group in found.groups:
        say(f"{group.probability:.2f}  {group.label}", f"      {cut_list(group.ids, 20)}")
    say(f"{counted(found.total, 'group')} of duplicates among {counted(found.documents, 'document')}.")
    if found.stale:
        note(terminal.STALE)
