"""`nearkin incidents`."""

from typing import Annotated, Any

import typer

from nearkin.cli import calls, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.outputs import print_response
from nearkin.cli.terminal import counted, say
from nearkin.schemas.events import IncidentsRequest

commands = calls.group()
_SHOWN_DOCUMENTS = 3


@commands.command()
@calls.with_settings
def incidents(
    at: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="The day's end: a date, a time, or a span back such as 7d. Default: now."),
    ] = None,
    collection: CollectionName = None,
    as_json: AsJson = False,
) -> None:
    """Show the subjects that are far more frequent in the last 24 hours than their history predicts."""
    request = calls.validated(IncidentsRequest, {"at": at})
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)

        from nearkin.operations.incidents import answer
        from nearkin.search.live import LiveCollections

        response = answer(LiveCollections(database).current(chosen), request)
    print_response(response, terminal.emit_json if as_json else _show)


def _show(response: dict[str, Any]) -> None:
    found = counted(len(response["incidents"]), "incident") if response["incidents"] else "No incidents"
    say(f"{found} among the {counted(response['documents'], 'document')} of the day up to {_minute(response['at'])}.")
    say(*([response["note"]] if response["note"] else []))
    for each in response["incidents"]:
        size = f"{counted(each['size'], 'document')} since {_minute(each['since'])}"
        say("", f"{each['id']}  {each['label']}", f"   {size}, against {each['expected']:,.1f} expected")
        for document in each["documents"][:_SHOWN_DOCUMENTS]:
            say(f"   - {document['id']}  {(document['title'] or document['snippet'])[:100]}")


def _minute(moment: str) -> str:
    return f"{moment[:10]} {moment[11:16]} UTC"
