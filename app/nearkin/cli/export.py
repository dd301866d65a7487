"""`nearkin export`."""

import sys

import orjson

from nearkin.cli import calls
from nearkin.cli.calls import CollectionName
from nearkin.store import documents

commands = calls.group()


@commands.command()
@calls.with_settings
def export(collection: CollectionName = None) -> None:
    """Write one snapshot of a collection's documents as JSON Lines, in id order. `nearkin index` reads it back."""
    with calls.existing_database() as database:
        for document, _ in documents.scan(database, calls.choose(database, collection).id):
            sys.stdout.buffer.write(orjson.dumps(document.as_json(), option=orjson.OPT_APPEND_NEWLINE))
    sys.stdout.flush()
