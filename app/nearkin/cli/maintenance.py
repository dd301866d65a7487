"""`nearkin purge`, `nearkin backup` and `nearkin restore`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from nearkin.cli import calls, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.terminal import counted, note, say
from nearkin.errors import listed
from nearkin.jobs import reindexing
from nearkin.maintenance.backup import back_up, left_in_qdrant
from nearkin.maintenance.backup import restore as restore_backup
from nearkin.maintenance.purge import compact
from nearkin.maintenance.purge import purge as purge_collection
from nearkin.settings import load_settings

commands = calls.group()
BackupFile = Annotated[Path, typer.Argument(metavar="FILE", help="The backup, a tar file.")]


@commands.command()
@calls.with_settings
def purge(collection: CollectionName = None, as_json: AsJson = False) -> None:
    """Remove what is left of deleted documents: retrain, drop the older builds, and compact the database.

    Writes wait while the database is compacted, and on PostgreSQL so do queries.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    reindexing.lower_priority()
    with calls.existing_database() as database, terminal.progress() as progress:
        name = calls.chosen_name(database, collection)
        chosen = calls.choose(database, name) if name else None
        calls.announce(database, name)
        build = purge_collection(database, chosen, progress) if chosen else None
        progress("Compacting", 0.0)
        compact(database)
    if as_json:
        terminal.emit_json({"collection": name, "build": build and build.id})
    else:
        say("Deleted documents are purged." + (f" Build {build.id} is the only one kept." if build else ""))
    note("Backups made earlier still hold them.")


@commands.command()
@calls.with_settings
def backup(file: BackupFile, as_json: AsJson = False) -> None:
    """Write one consistent copy of every collection, build and key. The server may go on meanwhile."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with calls.existing_database() as database:
        calls.announce(database)
        _show("Saved", back_up(database, file), as_json)
        if names := left_in_qdrant(database):
            note(
                f"The backup has the documents and models of {listed(names)}, and not their vectors in Qdrant. "
                "If Qdrant no longer has them after a restore, run `nearkin index`."
            )


@commands.command()
@calls.with_settings
def restore(file: BackupFile, as_json: AsJson = False) -> None:
    """Fill an empty data folder, and an empty database of either kind, from a backup."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    settings = load_settings()
    note(f"Data folder: {settings.data_dir}")
    _show("Restored", restore_backup(settings, file), as_json)


def _show(verb: str, totals: dict[str, int], as_json: bool) -> None:
    if as_json:
        terminal.emit_json(totals)
    else:
        say(f"{verb} {', '.join(counted(count, name.removesuffix('s')) for name, count in totals.items())}.")
