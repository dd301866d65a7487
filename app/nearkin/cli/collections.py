"""`nearkin collections` and `nearkin values`."""

import sys
from typing import Annotated, Any

import orjson
import typer

from nearkin.builds import activation
from nearkin.cli import calls, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.terminal import counted, say
from nearkin.errors import UsageError
from nearkin.operations import descriptions
from nearkin.operations.values import commonest
from nearkin.schemas.values import ValuesRequest
from nearkin.store import collections

commands = calls.group()
subcommands = calls.group()
commands.add_typer(subcommands, name="collections")
Name = Annotated[str, typer.Argument(metavar="NAME", help="The collection.")]


@subcommands.callback(invoke_without_command=True)
@calls.with_settings
def listing(context: typer.Context, as_json: AsJson = False) -> None:
    """List the collections."""
    if calls.hands_over(context):
        return
    with calls.existing_database() as database:
        found = descriptions.summaries(database, collections.every(database))
    if as_json:
        terminal.emit_json({"collections": found})
    else:
        rows = [(each.name, each.documents, each.build, each.pending_changes) for each in found]
        terminal.table(("collection", "documents", "active build", "changes since"), rows)


@subcommands.command()
@calls.with_settings
def show(name: Name, as_json: AsJson = False) -> None:
    """Show a collection's count, metadata keys, options and active build."""
    with calls.existing_database() as database:
        info = descriptions.describe(database, calls.choose(database, name))
    if as_json:
        terminal.emit_json(info)
        return
    for field, value in info.model_dump(mode="json").items():
        say(f"{field + ':':17}{value if isinstance(value, str) else orjson.dumps(value).decode()}")


@subcommands.command()
@calls.with_settings
def remove(name: Name, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Remove a collection with its documents and builds, for good."""
    with calls.existing_database() as database:
        chosen = calls.choose(database, name)
        calls.announce(database, name)
        what = f"{name} and its {counted(chosen.documents, 'document')}"
        if not yes:
            if not sys.stdin.isatty():
                raise UsageError(f"This removes {what} for good. Add --yes to go ahead.")
            typer.confirm(f"Remove {what} for good?", abort=True, err=True)
        revoked = collections.remove(database, chosen)
        activation.sweep(database)
    say(f"Removed {what}.")
    for key_id in revoked:
        terminal.note(f"Key {key_id} was limited to it, and is revoked.")


@commands.command()
@calls.with_settings
@calls.with_flags(ValuesRequest, "given", without={"key"})
def values(
    given: dict[str, Any],
    key: Annotated[str, typer.Argument(metavar="KEY", help="The metadata key.")],
    collection: CollectionName = None,
    as_json: AsJson = False,
) -> None:
    """List the commonest values of a metadata key."""
    request = calls.validated(ValuesRequest, given | {"key": key})
    with calls.existing_database() as database:
        found = commonest(database, calls.choose(database, collection), request)
    if as_json:
        terminal.emit_json(found)
        return
    terminal.table(("value", "documents"), [(each.value, each.documents) for each in found.values])
    if found.examined < found.documents:
        terminal.note(f"Counted in an even sample of {counted(found.examined, 'document')}.")
