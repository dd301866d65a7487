"""`nearkin clusters`."""

from typing import Annotated

import typer

from nearkin.cli import calls, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.terminal import counted, note, say
from nearkin.operations import clusters
from nearkin.search.live import LiveCollections

commands = calls.group()
subcommands = calls.group()
commands.add_typer(subcommands, name="clusters")
ClusterId = Annotated[int, typer.Argument(metavar="ID", help="The cluster's id.")]


@subcommands.callback(invoke_without_command=True)
@calls.with_settings
def listing(context: typer.Context, collection: CollectionName = None, as_json: AsJson = False) -> None:
    """List the collection's clusters, largest first."""
    if calls.hands_over(context):
        return
    with calls.existing_database() as database:
        live = LiveCollections(database).current(calls.choose(database, collection))
        found = clusters.listing(live)
    if as_json:
        terminal.emit_json({"clusters": found, "build": live.build_id})
    elif found:
        rows = [(each["id"], each["size"], each["label"], ", ".join(each["keywords"])) for each in found]
        terminal.table(("id", "size", "label", "keywords"), rows)
    else:
        note("There are no clusters yet. `nearkin index` makes them.")


@subcommands.command()
@calls.with_settings
def show(id_: ClusterId, collection: CollectionName = None, as_json: AsJson = False) -> None:
    """Show a cluster with its most typical documents."""
    with calls.existing_database() as database:
        cluster = clusters.detail(LiveCollections(database).current(calls.choose(database, collection)), id_)
    if as_json:
        terminal.emit_json(cluster)
        return
    say(
        f"Cluster {id_}: {cluster['label']} ({counted(cluster['size'], 'document')})",
        ", ".join(cluster["keywords"]),
        "",
    )
    terminal.table(
        ("id", "document"), [(each["id"], each["title"] or each["snippet"]) for each in cluster["documents"]]
    )


@subcommands.command()
@calls.with_settings
def rename(
    id_: ClusterId,
    label: Annotated[str, typer.Argument(metavar="LABEL", help="The new label; '' returns to the build's own.")],
    collection: CollectionName = None,
) -> None:
    """Give a cluster a label that lasts through rebuilds."""
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)
        calls.announce(database, chosen.name)
        clusters.rename(LiveCollections(database).current(chosen), id_, label or None)
    say(f"Cluster {id_} is now called {label}." if label else f"Cluster {id_} has the build's label again.")
