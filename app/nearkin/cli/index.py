"""`nearkin index`: import, build, check, activate."""

import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import orjson
import typer

from nearkin.cli import calls, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.terminal import counted, say
from nearkin.documents import dates
from nearkin.errors import NotFoundError, UsageError
from nearkin.importing import importer
from nearkin.inputs.options import InputOptions
from nearkin.jobs import reindexing
from nearkin.operations import descriptions
from nearkin.schemas.builds import BuildInfo
from nearkin.settings import Settings, load_settings
from nearkin.store import collections, jobs
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.scratch import scratch_folder
from nearkin_engine.options import BuildOptions

if TYPE_CHECKING:
    from nearkin.inputs.staging import Staged

commands = calls.group()
_FIRST_NAME = "default"
_PREVIEWED = 3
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
            help="When the files were made; later writes over HTTP are spared. Default: their modification time.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Let --sync delete much of the collection.")] = False,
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

    report: dict[str, Any] = {}
    with ExitStack() as stack:
        database = stack.enter_context(_database(load_settings(), must_exist=not files, dry_run=dry_run))
        name = calls.chosen_name(database, collection) or _FIRST_NAME
        known = collections.find(database, name) if files else calls.choose(database, collection)
        remembered = importer.remembered(known)
        inputs = _input_options(remembered, input_flags)
        moment = _moment(as_of, inputs)
        if not dry_run:
            calls.announce(database, name)

        with ExitStack() as importing:
            progress = importing.enter_context(terminal.progress())
            if files:
                from nearkin.inputs.staging import stage

                scratch = importing.enter_context(scratch_folder(database.settings))
                from_memory = frozenset(remembered.keys() - input_flags.keys())
                staged = importing.enter_context(stage(files, inputs, scratch, partial(progress, "read"), from_memory))
                if sync and known and not force:
                    importer.Import(database, known, staged, moment).check_sync()
            target = (known or Collection(0, name)) if dry_run else importer.prepare(database, name, inputs)
            # The job is queued before the first write, so that a server does not start one for half an import.
            job = None
            if not (dry_run or no_build):
                job = stack.enter_context(
                    jobs.owned(database, target.id, options, retrain=retrain, recluster=recluster)
                )
                stack.enter_context(reindexing.recorded(database, job))
            if files:
                work = importer.Import(database, target, staged, moment, dry_run=dry_run)
                report |= asdict(work.run(partial(progress, "store"), sync=sync))
                report["files"] = [reading.as_json() for reading in staged.readings]
                if dry_run:
                    report["first_documents"] = _first_documents(staged)
        if files and not as_json:
            _show_import(staged, report, dry_run)

        build = None
        if job:
            with terminal.progress() as progress:
                row = reindexing.run(database, job, progress, accept_worse=accept_worse)
            build = descriptions.build_info(row, row.id)

    seconds = round(time.monotonic() - started, 1)
    if as_json:
        place = {"data_dir": str(load_settings().data_dir), "collection": name, "dry_run": dry_run}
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


def _input_options(remembered: dict[str, Any], flags: dict[str, Any]) -> InputOptions:
    """A column that was dropped stays dropped, lest a later flag let it in unnoticed. '' forgets them all."""
    added = flags.get("drop_field", [])
    dropped = [*([] if "" in added else remembered.get("drop_field", [])), *filter(None, added)]
    return calls.validated(InputOptions, remembered | flags | {"drop_field": tuple(dict.fromkeys(dropped))})


def _moment(as_of: str | None, inputs: InputOptions) -> float | None:
    if as_of is None:
        return None
    if as_of == "now":
        return time.time()
    if span := dates.span(as_of, inputs.zone):
        return span[0]
    raise UsageError("--as-of: give an ISO 8601 date or time, such as 2026-03-01T02:00:00Z, or `now`.")


def _first_documents(staged: Staged) -> list[dict[str, Any]]:
    return [incoming.document.as_json() for incoming in islice(chain.from_iterable(staged.batches()), _PREVIEWED)]


def _show_import(staged: Staged, report: dict[str, Any], dry_run: bool) -> None:
    for reading in staged.readings:
        say(*reading.lines())
    for document in report.get("first_documents", ()):
        say("")
        for field, value in document.items():
            if value:
                text = value if isinstance(value, str) else orjson.dumps(value).decode()
                say(f"  {field + ':':10}{text[:200]}{'…' if len(text) > 200 else ''}")
    shown = ["added", "updated", "unchanged", "skipped", *(name for name in ("deleted", "spared") if report[name])]
    counts = ", ".join(f"{report[name]:,} {name}" for name in shown)
    say(*(["", f"Dry run, nothing stored: {counts}."] if dry_run else [f"Documents: {counts}."]))
    if report["spared"]:
        say("Spared documents were written or deleted over HTTP after the files were made; see --as-of.")


def _show_build(build: BuildInfo, collection: str, seconds: float) -> None:
    say(
        f"Build {build.id} is active in {collection}, after {seconds:.1f} s.",
        f"  {counted(build.documents, 'document')}, language {' + '.join(build.languages) or 'unknown'}, "
        f"{counted(build.terms, 'term')}, {counted(build.clusters, 'cluster')}",
        f"  {build.ann} index, recall@10 {build.recall:.3f}, {'new' if build.retrained else 'same'} model",
    )
