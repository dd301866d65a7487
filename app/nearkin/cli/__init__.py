"""The `nearkin` command. A command's module is imported only when it is run, so that help comes at once."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

COMMANDS = {
    "demo": ("serve", "Serve the built-in samples on this machine, with no key."),
    "index": ("index", "Import files, then build and activate an index."),
    "serve": ("serve", "Serve every collection over HTTP."),
    "worker": ("worker", "Run build jobs, and serve nothing."),
    "similar": ("search", "Find the documents most like a text or a stored document."),
    "duplicates": ("duplicates", "List the groups of duplicates in a collection."),
    "related": ("related", "Write every document's neighbours as JSON Lines."),
    "verify": ("search", "Compare served results with exact search."),
    "clusters": ("clusters", "List, show or rename the collection's clusters."),
    "topics": ("topics", "Cluster a period afresh, and see which clusters grew."),
    "stories": ("stories", "Group documents by the event that they report."),
    "incidents": ("incidents", "Show what is far more frequent than its history predicts."),
    "digest": ("digest", "Write one page on a period: stories, incidents and open questions."),
    "evaluate": ("experiments", "Score search and clusters beside the papers' methods."),
    "tune": ("experiments", "Search for the best build options."),
    "report": ("report", "Draw the map, clusters, scores and tuning curves in one HTML file."),
    "builds": ("builds", "List a collection's builds."),
    "rollback": ("builds", "Return to the previous build."),
    "jobs": ("builds", "List or cancel build jobs."),
    "collections": ("collections", "List, show or remove collections."),
    "values": ("collections", "List the commonest values of a metadata key."),
    "export": ("export", "Write a collection's documents as JSON Lines, CSV or Parquet."),
    "keys": ("keys", "Create, list or revoke API keys."),
    "purge": ("maintenance", "Remove what is left of deleted documents."),
    "backup": ("maintenance", "Copy everything into one file, also while serving."),
    "restore": ("maintenance", "Fill an empty data folder from a backup."),
}
"""Each command's module in this package, whose `commands` holds it, and its line in the help."""


def load(name: str) -> Any:
    """The command itself, in place of its line in the help."""
    module = import_module(f"{__name__}.{COMMANDS[name][0]}")
    return typer.main.get_group(module.commands).commands[name]


class _LazyGroup(TyperGroup):
    def __init__(self, **attributes: Any) -> None:
        lines = {name: TyperCommand(name, short_help=summary) for name, (_, summary) in COMMANDS.items()}
        super().__init__(**{**attributes, "commands": lines})

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            self.commands[args[0]] = load(args[0])
        return super().resolve_command(ctx, args)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("nearkin", version("nearkin"))
        raise typer.Exit


_root = typer.Typer(
    cls=_LazyGroup,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


@_root.callback()
def _nearkin(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Similar-document search for news and support tickets. To try it, run `nearkin demo`."""


def main() -> None:
    """Exit status: 0 done, 1 failed, 2 wrong call."""
    from nearkin_engine.errors import NearkinError

    # Imports make many objects that last. Searching them for cycles, now and at exit, took a fifth of a query's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Threads that spin while they wait make a build three times slower as soon as one core is busy with other work.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        _root(prog_name="nearkin")
    except (NearkinError, OSError) as error:
        from nearkin.cli.terminal import note
        from nearkin.errors import UsageError

        if isinstance(error, OSError):
            place = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
            note(f"Error: {place}{error.strerror or error}.")
        else:
            note(*f"Error: {error}".split("\n"))
        sys.exit(2 if isinstance(error, UsageError) else 1)
