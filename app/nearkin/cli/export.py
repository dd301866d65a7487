"""`nearkin export`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from nearkin.cli import calls
from nearkin.cli.calls import CollectionName
from nearkin.cli.outputs import destination
from nearkin.cli.search import FilterFlags, parse_filter
from nearkin.report import exports
from nearkin.store import documents
from nearkin.store.collections import Collection
from nearkin.store.database import Database

commands = calls.group()


@commands.command()
@calls.with_settings
def export(
    filters: FilterFlags = None,
    with_: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="cluster,story,vector", help="Add these to each document. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .jsonl, .csv or .parquet file in place of standard output.")
    ] = None,
    collection: CollectionName = None,
) -> None:
    """Write one snapshot of a collection's documents, in id order. `nearkin index` reads the JSON Lines back."""
    allowed, suffix = parse_filter(filters), exports.suffix_of(out)
    extras = [name for flag in with_ or () for name in flag.replace(",", " ").split()]
    with calls.existing_database() as database, destination(database.settings, out) as file:
        rows = _rows(database, calls.choose(database, collection), allowed, extras)
        exports.write(rows, file, suffix, database.settings.folder())


def _rows(
    database: Database, collection: Collection, allowed: dict[str, Any], extras: list[str]
) -> Iterator[dict[str, Any]]:
    """A plain export needs no index, so it also works when the builds are lost."""
    if not allowed and not extras:
        return (document.as_json() for document, _ in documents.scan(database, collection.id))

    from nearkin.operations.export import rows
    from nearkin.search.live import LiveCollections

    return rows(LiveCollections(database).current(collection), allowed, extras)
