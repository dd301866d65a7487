"""`nearkin stories`."""

from typing import Annotated, Any

import typer

from nearkin.cli import calls, periods, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.outputs import print_response
from nearkin.cli.search import FilterFlags, parse_filter
from nearkin.cli.terminal import counted, note, say
from nearkin.documents.periods import with_period
from nearkin.schemas.events import StoriesRequest

commands = calls.group()
_SHOWN = 30


@commands.command()
@calls.with_settings
@calls.with_flags(StoriesRequest, "given", without={"since", "until", "filter", "limit"})
def stories(
    given: dict[str, Any],
    since: periods.Since = None,
    until: periods.Until = None,
    filters: FilterFlags = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help=f"Most stories. Default: {_SHOWN}, or all with --json.")
    ] = None,
    collection: CollectionName = None,
    as_json: AsJson = False,
) -> None:
    """Group documents by the event that they report. With no period, all documents are grouped, dated or not."""
    given["limit"] = _SHOWN if limit is None and not as_json else limit
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)
        allowed = with_period(parse_filter(filters), since, until, chosen.zone, periods.FLAGS)
        request = calls.validated(StoriesRequest, given | {"filter": allowed})

        from nearkin.operations.stories import answer
        from nearkin.search.live import LiveCollections

        live = LiveCollections(database).current(chosen)
        response = answer(live, request, bounded=False)
        if since or until:
            periods.note_undated(live)
    print_response(response, terminal.emit_json if as_json else _show)


def _show(response: dict[str, Any]) -> None:
    total = response["total"]
    found = f"{total:,} {'story' if total == 1 else 'stories'}"
    say(f"{found} in {counted(response['documents'], 'document')}, of which {response['alone']:,} stand alone.")
    if shown := response["stories"]:
        say("")
        rows = [
            (each["id"], each["size"], (each["first"] or "")[:10], (each["last"] or "")[:10], each["label"])
            for each in shown
        ]
        terminal.table(("id", "documents", "first", "last", "label"), rows)
    if response["next_offset"] is not None:
        note(f"For more, add --offset {response['next_offset']} or a higher --limit.")
