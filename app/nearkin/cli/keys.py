"""`nearkin keys`."""

from typing import Annotated

import typer

from nearkin.cli import calls, terminal
from nearkin.cli.calls import AsJson
from nearkin.cli.terminal import note, say
from nearkin.operations.descriptions import moment
from nearkin.settings import load_settings
from nearkin.store import keys
from nearkin.store.database import Database
from nearkin.store.keys import Key, Role

commands = calls.group()
subcommands = calls.group(help="Create, list or revoke API keys.", no_args_is_help=True)
commands.add_typer(subcommands, name="keys")


def _as_json(key: Key) -> dict[str, object]:
    return key._asdict() | {
        "collections": key.collections and key.collections.split(),
        "created_at": moment(key.created_at),
    }


@subcommands.command()
@calls.with_settings
def create(
    role: Annotated[Role, typer.Option(help="read searches; write also changes documents; admin also runs builds.")],
    collection: Annotated[
        list[str] | None,
        typer.Option("--collection", "-c", metavar="NAME", help="Limit the key to this collection. Repeatable."),
    ] = None,
    name: Annotated[str, typer.Option(help="What the key is for.", show_default=False)] = "",
    as_json: AsJson = False,
) -> None:
    """Print a new key. It is stored hashed, and cannot be shown again."""
    with Database.open(load_settings()) as database:
        calls.announce(database)
        key, secret = keys.create(database, role, collection or (), name)
    note(f"Key {key.id} has the {role} role in {key.collections or 'every collection'}. It is shown only this once.")
    if as_json:
        terminal.emit_json(_as_json(key) | {"key": secret})
    else:
        say(secret)


@subcommands.command("list")
@calls.with_settings
def listing(as_json: AsJson = False) -> None:
    """List the keys, without their secrets."""
    with calls.existing_database() as database:
        found = keys.every(database)
    if as_json:
        terminal.emit_json({"keys": [_as_json(key) for key in found]})
    else:
        rows = [(key.id, key.role, key.collections or "all", moment(key.created_at).date(), key.name) for key in found]
        terminal.table(("id", "role", "collections", "created", "name"), rows)


@subcommands.command()
@calls.with_settings
def revoke(key: Annotated[str, typer.Argument(metavar="ID", help="The key's id, or the key itself.")]) -> None:
    """Revoke a key, at once on every worker."""
    with calls.existing_database() as database:
        calls.announce(database)
        say(f"Key {keys.revoke(database, key)} is revoked.")
