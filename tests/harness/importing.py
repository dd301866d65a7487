"""Importing in this process, as `nearkin index --no-build` does."""

import csv
import os
import time

from nearkin.importing.request import ImportRequest
from nearkin.operations import imports
from nearkin.schemas.imports import Counts
from nearkin.store import documents


def imported(site, path, *, progress=lambda *_: None, uploaded=False, **options):
    """Import into `desk`, and return the counts that are not zero."""
    request, uploaded_at = ImportRequest(**options), time.time() if uploaded else None
    account = imports.run(site.database, "desk", [str(path)], request, progress, uploaded_at=uploaded_at)
    return {name: count for name, count in account if name in Counts.model_fields and count}


def aged(path, seconds=3600):
    os.utime(path, (time.time() - seconds,) * 2)
    return path


def copied(path):
    """The file with a time after every write so far, as a copy of it has. The file system's own clock lags."""
    return aged(path, -1)


def table(site, header, *rows):
    """A fresh CSV file. `header` is the columns' names, joined by commas."""
    path = site.folder / "export.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return copied(path)


def patch(site, id_, **edits):
    return documents.patch(site.database, site.collection(), id_, edits)
