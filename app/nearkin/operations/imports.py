"""Importing files: the one operation behind `nearkin index`, `POST /imports` and the embedded client."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from nearkin.importing import request as requests
from nearkin.importing.request import ImportRequest
from nearkin.inputs.reading import Reading
from nearkin.schemas.collections import check_collection_name
from nearkin.schemas.imports import Account
from nearkin.store import collections
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.scratch import scratch_folder

if TYPE_CHECKING:
    from nearkin.inputs.staging import Staged

STAGES = ("read", "store")
_PREVIEWED = 3


def run(
    database: Database,
    name: str,
    sources: Sequence[str],
    request: ImportRequest,
    progress: Callable[[str, float], None] = lambda *_: None,
    *,
    names: Mapping[str, str] | None = None,
    uploaded_at: float | None = None,
    ready: Callable[[Collection, Sequence[Reading]], None] = lambda *_: None,
) -> Account:
    """Read and check all of the files and folders ("-" is standard input), then store their documents.

    `names` gives the user's name for a source that is a copy. With `uploaded_at` the import counts as a write over
    HTTP at that time. `ready` is called once nothing can refuse the import, before the first document is stored.
    The collection is created then, unless this is a dry run.
    """
    # The readers take a while to load, and most commands and requests need none of them.
    from nearkin.importing import truncation
    from nearkin.importing.importer import Import
    from nearkin.inputs.staging import stage

    started = uploaded_at or time.time()
    collection = collections.find(database, check_collection_name(name)) or Collection(0, name)
    remembered = requests.remembered(collection)
    options = request.options(remembered)
    from_memory = frozenset(remembered.keys() - request.model_fields_set)
    with (
        scratch_folder(database.settings) as scratch,
        stage(sources, options, scratch, partial(progress, "read"), from_memory, names) as staged,
    ):
        export = request.export(options, started, staged.modified, uploaded=uploaded_at is not None)
        truncation.check(database, collection.id, staged)
        if request.sync and not request.force:
            Import(database, collection, staged, export).check_sync()
        progress("store", 0.0)
        if not request.dry_run:
            collection = requests.prepare(database, name, request)
        ready(collection, staged.readings)
        work = Import(database, collection, staged, export, dry_run=request.dry_run)
        counts = work.run(partial(progress, "store"), sync=request.sync)
        return Account.model_validate(
            {
                **counts,
                "dry_run": request.dry_run,
                "notes": _notes(counts, request),
                "files": files(staged.readings, request),
                "options": options.model_dump(mode="json"),
                "first_documents": _first_documents(staged) if request.dry_run else [],
            }
        )


def files(readings: Sequence[Reading], request: ImportRequest) -> list[dict[str, Any]]:
    """Only a dry run shows examples of the columns' values, and none of a column that is not to be stored."""
    accounts = [reading.as_json() for reading in readings]
    for account in accounts:
        columns = account.get("columns", []) if request.dry_run else []
        dropped = set(account["dropped"])
        account["columns"] = [each | {"examples": []} if each["name"] in dropped else each for each in columns]
    return accounts


def _first_documents(staged: Staged) -> list[dict[str, Any]]:
    return [row.document.as_json() for row in islice(chain.from_iterable(staged.batches()), _PREVIEWED)]


def _notes(counts: Counter[str], request: ImportRequest) -> list[str]:
    kinds = {
        "kept_deleted": "Deleted by id, and not brought back",
        "kept_edits": "Written over HTTP, and keeping a value that differs from the file's",
    }
    notes = [f"{text}: {counts[name]:,}." for name, text in kinds.items() if counts[name]]
    if request.as_of is not None and counts["spared"]:
        notes.append("Spared documents were written or deleted over HTTP after the time that --as-of gives.")
    elif notes or counts["spared"]:
        notes.append(
            "An import undoes writes and deletions over HTTP only if --as-of says that the export was made after "
            "them. If it was, import it again with that time, or with `now`."
        )
    return notes
