"""Which build serves: loading it, rolling back, and sweeping away those that never will again."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from nearkin.builds.folders import BuildFolders
from nearkin.errors import ConflictError, NotFoundError
from nearkin.logs import log
from nearkin.store import builds, collections, jobs
from nearkin.store.builds import BuildRow
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin_engine.builds.format import OutdatedBuildError
from nearkin_engine.errors import DamagedBuildError, UnavailableError

if TYPE_CHECKING:
    from nearkin_engine.builds.build import Build


def load(database: Database, row: BuildRow) -> Build:
    """Open a build, and record whether it was found damaged or outdated."""
    found = row
    try:
        build = BuildFolders(database.settings).open(row.id)
        found = row.with_facts(format=build.manifest.format)._replace(damage=None)
        return build
    except OutdatedBuildError as error:
        log("warning", "outdated_build", build=row.id, detail=str(error))
        found = row.with_facts(format=error.format)._replace(damage=None)
        raise
    except DamagedBuildError as error:
        log("error", "damaged_build", build=row.id, detail=str(error))
        found = row._replace(damage=str(error))
        raise
    finally:
        if (found.damage, found.outdated) != (row.damage, row.outdated):
            with suppress(UnavailableError):
                builds.note_condition(database, found)


def load_first_valid(database: Database, rows: Sequence[BuildRow]) -> tuple[BuildRow, Build] | tuple[None, None]:
    for row in rows:
        with suppress(DamagedBuildError):
            return row, load(database, row)
    return None, None


def activate(database: Database, collection: Collection, build_id: str) -> BuildRow:
    """Serve a kept build, with the options that made it. Documents stay as they are."""
    rows = builds.ready(database, collection.id)
    row = next((row for row in rows if row.id == build_id), None)
    if row is None:
        raise _unknown(build_id)
    load(database, row)
    # The builds of a pause are newer than the one that was rolled back from, and going forward to that ends it too.
    newest_trained = next((each for each in rows if not each.during_pause), None)
    is_forward = row is newest_trained and row not in builds.from_active(database, collection)
    return _switch(database, row, pause=not (row is rows[0] or is_forward))


def roll_back(database: Database, collection: Collection) -> BuildRow:
    """Activate the newest sound build that is older than the active one."""
    row, _ = load_first_valid(database, builds.from_active(database, collection)[1:])
    if row is None:
        raise ConflictError(
            f"{collection.name!r} has no earlier build to return to. `nearkin builds` lists those that are kept.",
            "no_earlier_build",
        )
    return _switch(database, row, pause=True)


def _switch(database: Database, row: BuildRow, *, pause: bool) -> BuildRow:
    """With `pause`, automatic rebuilds keep this build's model until a build that was asked for succeeds."""
    with database.write() as connection:
        before = collections.lock(connection, row.collection_id)
        if (now := builds.find_ready(connection, row.id)) is None:
            raise _unknown(row.id)
        collections.amend(connection, row.collection_id, build_id=row.id, build_options=row.options, paused=pause)
        if before.build_id != row.id:
            # They were asked for before this switch, and would undo it.
            jobs.cancel_builds(connection, row.collection_id)
    return now


def _unknown(build_id: str) -> NotFoundError:
    return NotFoundError(f"This collection keeps no build {build_id[:80]!r}. List its builds.", "build_not_found")


def sweep(database: Database, *, force: bool = False, quiet: bool = False) -> bool:
    """Fail the jobs that died, and remove the builds that are unfinished or discarded and not in use.

    What a store that is away still holds waits for a later sweep: this one then returns False or, if forced, raises.
    A job sweeps `quiet`ly, since its own error says as much.
    """
    jobs.reap(database)
    for row in builds.unfinished(database):
        with builds.try_lock(database, row.collection_id) as idle:
            if idle:
                builds.discard_unfinished(database, row.id)
    folders, whole = BuildFolders(database.settings), True
    # Listed first, so that a build that is begun meanwhile is not taken for one that another machine has swept.
    if cached := folders.cached():
        for build_id in cached - builds.wanted(database):
            folders.remove(build_id, force=force)
    for row in [row for row in builds.discarded(database) if folders.remove(row.id, force=force)]:
        try:
            folders.remove_elsewhere(row)
        except UnavailableError as error:
            if force:
                raise
            if not quiet:
                log("warning", "build_not_removed", build=row.id, detail=str(error))
            whole = False
        else:
            builds.forget(database, row.id)
    return whole
