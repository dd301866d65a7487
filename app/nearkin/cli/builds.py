"""`nearkin builds`, `nearkin rollback` and `nearkin jobs`."""

from typing import Annotated

import typer

from nearkin.cli import calls, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.terminal import note, say
from nearkin.operations import descriptions, jobs
from nearkin.operations.builds import PREVIOUS, activate
from nearkin.schemas.builds import BuildInfo
from nearkin.store import collections

commands = calls.group()
job_commands = calls.group()
commands.add_typer(job_commands, name="jobs")
_TIME = "%Y-%m-%d %H:%M:%S"


@commands.command()
@calls.with_settings
def builds(collection: CollectionName = None, as_json: AsJson = False) -> None:
    """List the builds that a collection keeps, newest first."""
    with calls.existing_database() as database:
        found = descriptions.build_list(database, calls.choose(database, collection))
    if as_json:
        terminal.emit_json({"builds": found})
    elif found:
        rows = [
            (
                each.id,
                _state(each),
                each.documents,
                each.clusters,
                each.ann,
                f"{each.recall:.3f}",
                f"{each.seconds:.1f}",
            )
            for each in found
        ]
        terminal.table(("build", "state", "documents", "clusters", "index", "recall", "seconds"), rows)
    else:
        note("There are no builds yet. `nearkin index` makes one.")


def _state(build: BuildInfo) -> str:
    states = {"active": build.active, "outdated": build.outdated, "damaged": build.damage}
    return ",".join(word for word, holds in states.items() if holds)


@commands.command()
@calls.with_settings
def rollback(
    collection: CollectionName = None,
    to: Annotated[str | None, typer.Option(metavar="BUILD", help="Any kept build, also a later one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Return to the previous build and its options. Documents stay as they are."""
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)
        calls.announce(database, chosen.name)
        build = activate(database, chosen, to or PREVIOUS)
        if collections.by_id(database, chosen.id).paused:
            note("Retraining is paused until a build that is asked for succeeds. Changes are still indexed.")
    if as_json:
        terminal.emit_json(build)
    else:
        say(f"Build {build.id} is active.")


@job_commands.callback(invoke_without_command=True)
@calls.with_settings
def listing(context: typer.Context, collection: CollectionName = None, as_json: AsJson = False) -> None:
    """List a collection's recent jobs, newest first."""
    if calls.hands_over(context):
        return
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)
        jobs.reap(database)
        found = jobs.recent(database, only=chosen.name)
    if as_json:
        terminal.emit_json({"jobs": found})
        return
    rows = [
        (
            job.id,
            f"{job.created_at:{_TIME}}",
            job.kind,
            job.status,
            job.error or job.build or f"{job.stage or ''} {job.progress:.0%}",
        )
        for job in found
    ]
    terminal.table(("job", "asked for (UTC)", "kind", "status", "outcome"), rows)


@job_commands.command()
@calls.with_settings
def cancel(job_id: Annotated[str, typer.Argument(metavar="JOB", help="The job's id.")]) -> None:
    """Stop a queued or running job. A build is then never activated; an import keeps what it has stored."""
    with calls.existing_database() as database:
        job = jobs.find(database, job_id)
        calls.announce(database, job.collection)
        status = jobs.cancel(database, job.id).status
        stopped = job.finished_at is None and status == "cancelled"
        say(f"Job {job.id} is cancelled." if stopped else f"Job {job.id} had ended: {status}.")
