"""`nearkin index`: import, build, check, activate."""

import signal
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer

from nearkin.cli import calls, learned, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.terminal import counted, say
from nearkin.errors import NotFoundError, UsageError
from nearkin.importing.request import ImportRequest, prepare
from nearkin.inputs.options import InputOptions
from nearkin.inputs.reading import Reading
from nearkin.jobs import reindexing
from nearkin.operations import descriptions, imports
from nearkin.schemas.builds import BuildInfo
from nearkin.schemas.imports import Account
from nearkin.settings import Settings, load_settings
from nearkin.store import collections, jobs
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin_engine.options import BuildOptions

commands = calls.group()
_FIRST_NAME = "default"
_PATH_OPTIONS = ("encoder", "mystem_binary")


@commands.command()
@calls.with_settings
@calls.with_flags(BuildOptions, "build_flags")
@calls.with_flags(InputOptions, "input_flags")
def index(
    build_flags: dict[str, Any],
    input_flags: dict[str, Any],
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE", help="Files or folders; - is stdin.")] = None,
    collection: CollectionName = None,
    sync: Annotated[bool, typer.Option("--sync", help="Also delete the documents that the files lack.")] = False,
    as_of: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="When the export was made, or `now`. It then replaces earlier writes and deletions over HTTP.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Let --sync use files that look incomplete.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show how the files are read; store nothing.")] = False,
    no_build: Annotated[bool, typer.Option("--no-build", help="Store the documents, and build nothing.")] = False,
    retrain: Annotated[bool, typer.Option("--retrain", help="Train a new model even if the last would do.")] = False,
    recluster: Annotated[
        bool, typer.Option("--recluster", help="Find the clusters afresh, with new ids and no names.")
    ] = False,
    accept_worse: Annotated[
        bool, typer.Option("--accept-worse", help="Activate the build even if it searches worse than the active one.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Import files, then build, check and activate an index. With no file, rebuild from the stored documents.

    The collection remembers the build options, the --*-field options and the time zone.
    """
    started = time.monotonic()
    options = _build_options(build_flags)
    if not files and (sync or dry_run or no_build or as_of or input_flags.keys() - {"timezone"}):
        raise UsageError("--sync, --dry-run, --no-build, --as-of and the input options need a FILE.")
    if no_build and (options or retrain or recluster):
        raise UsageError("Build options have no effect with --no-build. Give them to the command that builds.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    reindexing.lower_priority()

    request = calls.validated(
        ImportRequest, input_flags | {"dry_run": dry_run, "sync": sync, "force": force, "as_of": as_of}
    )
    account, build, job = None, None, None
    readings: list[Reading] = []
    with ExitStack() as stack:
        database = stack.enter_context(_database(load_settings(), must_exist=not files, dry_run=dry_run))
        name = (
            (calls.chosen_name(database, collection) or _FIRST_NAME)
            if files
            else calls.choose(database, collection).name
        )
        if not dry_run:
            calls.announce(database, name)

        def queue_build(target: Collection, read: Sequence[Reading] = ()) -> None:
            """Called before the first write, so that a server does not start a build for half an import."""
            nonlocal job
            readings.extend(read)
            if not (dry_run or no_build):
                job = stack.enter_context(
                    jobs.owned(database, target.id, options, retrain=retrain, recluster=recluster)
                )
                stack.enter_context(reindexing.recorded(database, job))

        if files:
            with terminal.progress() as progress:
                account = imports.run(database, name, files, request, progress, ready=queue_build)
            if not as_json:
                _show_import(readings, account)
        else:
            queue_build(prepare(database, name, request))
        if job and account and not collections.get(database, name).documents:
            terminal.note("The collection is empty, so there is nothing to build.")
            jobs.abandon(database, job, "cancelled")
        elif job:
            with terminal.progress() as progress:
                row = reindexing.run(database, job, progress, accept_worse=accept_worse)
            build = descriptions.build_info(row, row.id)

    seconds = round(time.monotonic() - started, 1)
    if as_json:
        place = {"data_dir": str(load_settings().data_dir), "collection": name, "dry_run": dry_run}
        report = account.model_dump(exclude={"build_job"}) if account else {}
        terminal.emit_json(place | report | {"build": build, "seconds": seconds})
    elif build:
        _show_build(build, name, seconds)


@contextmanager
def _database(settings: Settings, *, must_exist: bool, dry_run: bool) -> Iterator[Database]:
    """A dry run with no data folder counts against an empty database elsewhere, and creates none."""
    with ExitStack() as stack:
        try:
            database = Database.open(settings, create=not (must_exist or dry_run))
        except NotFoundError:
            if must_exist:
                raise
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            database = Database.open(settings.within(folder))
        with database:
            yield database


def _build_options(flags: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, checked. Jobs run in other folders, so paths are made absolute."""
    for name in _PATH_OPTIONS:
        if flags.get(name) in ("", "none"):
            flags[name] = None
        elif flags.get(name) not in (None, "auto") and Path(flags[name]).expanduser().exists():
            flags[name] = str(Path(flags[name]).expanduser().absolute())
    return calls.validated(BuildOptions, flags).model_dump(exclude_unset=True)


def _show_import(readings: Sequence[Reading], account: Account) -> None:
    for reading in readings:
        say(*reading.lines())
    for document in account.first_documents:
        say("")
        for field, value in document:
            if value:
                text = value if isinstance(value, str) else orjson.dumps(value).decode()
                say(f"  {field + ':':10}{text[:200]}{'…' if len(text) > 200 else ''}")
    numbers = dict(account)
    shown = ["added", "updated", "unchanged", "skipped", *(name for name in ("deleted", "spared") if numbers[name])]
    counts = ", ".join(f"{numbers[name]:,} {name}" for name in shown)
    say(
        *(["", f"Dry run, nothing stored: {counts}."] if account.dry_run else [f"Documents: {counts}."]), *account.notes
    )


def _show_build(build: BuildInfo, collection: str, seconds: float) -> None:
    say(
        f"Build {build.id} is active in {collection}, after {seconds:.1f} s.",
        f"  {counted(build.documents, 'document')}, language {' + '.join(build.languages) or 'unknown'}, "
        f"{counted(build.terms, 'term')}, {counted(build.clusters, 'cluster')}",
        f"  {build.ann} index, recall@10 {build.recall:.3f}, {'new' if build.retrained else 'same'} model",
        *learned.lines(build),
        *(
            f"  Document {id!r} could not be analysed. It is stored, but matches nothing."
            for id in build.unreadable[:20]
        ),
    )
