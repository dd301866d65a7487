import os
import time
from dataclasses import asdict

import pytest

from nearkin.errors import ConflictError
from nearkin.importing import importer
from nearkin.inputs.options import InputOptions
from nearkin.inputs.staging import stage
from tests.harness.tickets import tickets


def imported(site, path, *, sync=False, as_of=None, dry_run=False, progress=lambda _: None, **options):
    """The counts that are not zero."""
    inputs = InputOptions(**options)
    with stage([str(path)], inputs, site.folder / "scratch") as staged:
        work = importer.Import(
            site.database, importer.prepare(site.database, "desk", inputs), staged, as_of, dry_run=dry_run
        )
        if sync:
            work.check_sync()
        return {name: count for name, count in asdict(work.run(progress, sync=sync)).items() if count}


def aged(path, seconds=3600):
    os.utime(path, (time.time() - seconds,) * 2)
    return path


def test_a_second_import_changes_only_what_differs(site):
    batch = tickets(10)
    assert imported(site, site.file(batch)) == {"added": 10}
    assert imported(site, site.file(batch)) == {"unchanged": 10}
    batch[3]["text"] = "edited"
    assert imported(site, site.file([*batch, {"id": "new", "text": "x"}])) == {"added": 1, "updated": 1, "unchanged": 9}
    assert site.collection().change == 12


def test_an_older_export_undoes_no_live_write(site):
    export = aged(site.file(tickets(20)))
    imported(site, export)
    site.add([{"id": "T-0", "text": "edited live"}, {"id": "live", "text": "created live"}])
    site.delete(["T-1"])
    expected = site.stored()
    assert imported(site, export, sync=True) == {"unchanged": 18, "spared": 3}
    assert site.stored() == expected


def test_a_live_write_that_changed_nothing_still_outranks_an_older_export(site):
    imported(site, aged(site.file([{"id": "a", "text": "present"}]), 7200))
    site.add([{"id": "a", "text": "present"}])
    assert imported(site, aged(site.file([{"id": "a", "text": "past"}]))) == {"spared": 1}


def test_a_ticket_erased_before_it_was_ever_imported_stays_out(site):
    site.add([])
    site.delete(["T-0"])
    assert imported(site, aged(site.file(tickets(2)))) == {"added": 1, "spared": 1}


def test_an_export_made_after_the_live_writes_wins(site):
    site.add([{"id": "T-0", "text": "edited live"}, {"id": "T-1", "text": "x"}, {"id": "live", "text": "x"}])
    site.delete(["T-1"])
    counts = imported(site, aged(site.file(tickets(10))), as_of=time.time())
    assert counts == {"added": 9, "updated": 1}
    assert imported(site, site.file(tickets(10)), as_of=time.time(), sync=True) == {"unchanged": 10, "deleted": 1}
    assert site.stored() == {ticket["id"]: ticket for ticket in tickets(10)}


def test_a_write_during_the_import_is_spared(site):
    def write_between_batches(_):
        site.add([{"id": "T-1499", "text": "edited live"}])

    counts = imported(site, aged(site.file(tickets(1_500))), progress=write_between_batches)
    assert counts == {"added": 1_499, "spared": 1}


def test_a_table_changes_only_the_columns_that_it_has(site):
    imported(site, site.file(tickets(2)))
    table = site.folder / "export.csv"
    table.write_text("id,subject,status\nT-1,New subject,solved\n")
    assert imported(site, table) == {"updated": 1}
    before = tickets(2)[1]
    assert site.stored()["T-1"] == before | {
        "title": "New subject",
        "metadata": before["metadata"] | {"status": "solved"},
    }
    assert imported(site, table) == {"unchanged": 1}


@pytest.mark.parametrize(("total", "kept"), [(100, 70), (10, 4), (3, 1)])
def test_sync_refuses_a_file_that_lacks_much_of_the_collection(site, total, kept):
    imported(site, site.file(tickets(total)))
    with pytest.raises(ConflictError, match=f"delete {total - kept} of the {total}"):
        imported(site, site.file([*tickets(kept), {"id": "new", "text": "x"}]), sync=True)
    assert len(site.stored()) == total


def test_sync_refuses_a_file_whose_skipped_rows_could_be_any_document(sqlite_site):
    imported(sqlite_site, sqlite_site.file(tickets(10)))
    path = sqlite_site.file(tickets(9))
    path.write_bytes(path.read_bytes() + b'{"id": "T-9", "te\n')
    with pytest.raises(ConflictError, match="skipped rows"):
        imported(sqlite_site, path, sync=True, skip_bad_rows=True)


def test_a_dry_run_counts_what_the_import_then_does(site):
    imported(site, site.file(tickets(10)))
    path = site.file([*tickets(8), {"id": "T-8", "text": "edited"}, {"id": "new", "text": "x"}])
    before = site.stored()
    counts = imported(site, path, sync=True, dry_run=True)
    assert site.stored() == before
    assert counts == imported(site, path, sync=True) == {"added": 1, "updated": 1, "unchanged": 8, "deleted": 1}
