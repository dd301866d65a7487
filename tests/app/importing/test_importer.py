import json

import pytest

from nearkin.errors import ConflictError
from nearkin.inputs.errors import InputError
from tests.harness.importing import aged, copied, imported, patch, table
from tests.harness.tickets import tickets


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
    assert imported(site, export, sync=True) == {"unchanged": 18, "spared": 3, "kept_deleted": 1, "kept_edits": 1}
    assert site.stored() == expected


def test_a_live_write_that_changed_nothing_still_outranks_an_older_export(site):
    imported(site, aged(site.file([{"id": "a", "text": "present"}]), 7200))
    site.add([{"id": "a", "text": "present"}])
    assert imported(site, aged(site.file([{"id": "a", "text": "past"}]))) == {"spared": 1, "kept_edits": 1}


def test_a_ticket_erased_before_it_was_ever_imported_stays_out(site):
    site.add([])
    site.delete(["T-0"])
    assert imported(site, aged(site.file(tickets(2)))) == {"added": 1, "spared": 1, "kept_deleted": 1}


def test_an_export_made_after_the_live_writes_wins(site):
    site.add([{"id": "T-0", "text": "edited live"}, {"id": "T-1", "text": "x"}, {"id": "live", "text": "x"}])
    site.delete(["T-1"])
    counts = imported(site, aged(site.file(tickets(10))), as_of="now")
    assert counts == {"added": 9, "updated": 1}
    assert imported(site, site.file(tickets(10)), as_of="now", sync=True) == {"unchanged": 10, "deleted": 1}
    assert site.stored() == {ticket["id"]: ticket for ticket in tickets(10)}


def test_a_write_during_the_import_is_spared(site):
    def write_between_batches(stage, done):
        if stage == "store" and done:
            site.add([{"id": "T-1499", "text": "edited live"}])

    counts = imported(site, site.file(tickets(1_500)), as_of="now", progress=write_between_batches)
    assert counts == {"added": 1_499, "spared": 1, "kept_edits": 1}


def test_a_table_changes_only_the_columns_that_it_has(site):
    imported(site, site.file(tickets(2)))
    export = table(site, "id,subject,status", ["T-1", "New subject", "solved"])
    assert imported(site, export) == {"updated": 1}
    before = tickets(2)[1]
    assert site.stored()["T-1"] == before | {
        "title": "New subject",
        "metadata": before["metadata"] | {"status": "solved"},
    }
    assert imported(site, export) == {"unchanged": 1}


@pytest.mark.parametrize(("total", "kept"), [(200, 189), (100, 94), (10, 4), (3, 1)])
def test_sync_refuses_a_file_that_lacks_much_of_the_collection(sqlite_site, total, kept):
    site = sqlite_site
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


@pytest.mark.parametrize(("total", "kept"), [(200, 190), (20, 15), (2, 1)])
def test_sync_deletes_a_twentieth_or_a_few(sqlite_site, total, kept):
    imported(sqlite_site, sqlite_site.file(tickets(total)))
    assert imported(sqlite_site, sqlite_site.file(tickets(kept)), sync=True)["deleted"] == total - kept


@pytest.mark.parametrize("paging", [{"isLast": False}, {"next_page": "https://example.com/2"}, {"total": 100}])
def test_sync_refuses_one_page_of_an_export_however_little_it_lacks(sqlite_site, paging):
    site, page = sqlite_site, sqlite_site.folder / "page.json"
    imported(site, site.file(tickets(100)))
    page.write_text(json.dumps({"tickets": tickets(99)} | paging))
    with pytest.raises(ConflictError, match="needs the whole export"):
        imported(site, page, sync=True)
    assert imported(site, page) == {"unchanged": 99}
    assert imported(site, page, sync=True, force=True) == {"unchanged": 99, "deleted": 1}


@pytest.mark.parametrize(
    ("whole", "cut"),
    [
        ("id,text\n1,vpn drops\n2,printer jams daily\n", 4),
        ("id,subject,text\n1,VPN,vpn drops\n2,Printer,jams\n", 5),
        ("id,text,answer\n1,vpn,Reconnect\n2,printer,Open the tray\n", 4),
        ("id,text,minutes\n1,vpn,10\n2,printer,125\n", 2),
        ("id,text,date\n1,vpn,2026-03-01\n2,printer,2026-03-02 09:30:45\n", 4),
        ("subject,text\nVPN,vpn drops\nPrinter,printer jams daily\n", 4),
        ("text,answer\nprinter,Call us\nprinter,Open the tray\n", 4),
        ("text,id\nvpn drops,T-10\nprinter jams,T-25\n", 2),
    ],
    ids=["text", "emptied", "answer", "number", "date", "derived id", "shared question", "id"],
)
def test_a_file_cut_inside_its_last_cell_is_refused(site, whole, cut):
    path = site.folder / "export.csv"
    path.write_text(whole)
    imported(site, path)
    before = site.stored()
    path.write_text(whole[:-cut])
    with pytest.raises(InputError, match=r"line 3: .* looks cut short"):
        imported(site, path, force=True, skip_bad_rows=True)
    assert site.stored() == before
    path.write_text(whole[:-1])
    assert imported(site, path) == {"unchanged": 2}
    path.write_text(whole[:-cut] + "\n")
    assert imported(site, path)["unchanged"] == 1


def test_a_last_cell_with_no_line_end_may_change_or_lag_behind_an_edit(sqlite_site):
    site, path = sqlite_site, sqlite_site.folder / "export.csv"
    for text in ("vpn drops", "vpn is slow"):
        path.write_text(f"id,text\n1,{text}")
        imported(site, path)
    patch(site, "1", text="vpn is slow at home")
    assert imported(site, copied(path)) == {"spared": 1, "kept_edits": 1}


def zendesk(site, statuses):
    rows = [
        {"url": f"https://example.zendesk.com/api/v2/tickets/{id_}.json", "id": id_, "via": {"channel": "web"}}
        | {"subject": f"Subject {id_}", "raw_subject": f"Subject {id_}", "description": "Text", "status": status}
        for id_, status in statuses.items()
    ]
    path = site.folder / "zendesk.json"
    path.write_text(json.dumps({"tickets": rows}))
    return copied(path)


def test_a_ticket_that_zendesk_has_deleted_is_removed_until_an_export_has_it(site):
    imported(site, zendesk(site, {1: "open", 2: "open", 3: "open"}))
    patch(site, "2", answer="Answered")
    export = zendesk(site, {1: "deleted", 2: "deleted", 4: "deleted"})
    assert imported(site, aged(export)) == {"deleted": 1, "spared": 1}
    assert imported(site, copied(export)) == {"deleted": 1}
    assert list(site.stored()) == ["3"]
    assert imported(site, aged(zendesk(site, {1: "open", 2: "open"}))) == {"added": 2}


def test_tickets_marked_as_deleted_do_not_count_against_sync(sqlite_site):
    site = sqlite_site
    imported(site, zendesk(site, dict.fromkeys(range(1, 21), "open")))
    export = zendesk(site, dict.fromkeys(range(1, 20), "deleted") | {20: "open"})
    assert imported(site, export, sync=True, dry_run=True) == {"deleted": 19, "unchanged": 1}


def test_a_record_s_own_metadata_is_stored_beside_its_columns(sqlite_site):
    for queue in ("mail", "network"):
        imported(sqlite_site, sqlite_site.file([{"id": 1, "subject": "VPN", "metadata": {"queue": queue}}]))
        assert sqlite_site.stored()["1"]["metadata"] == {"queue": queue}


def test_another_source_s_deleted_status_is_only_a_value(sqlite_site):
    assert imported(sqlite_site, table(sqlite_site, "id,text,status", [1, "vpn", "deleted"])) == {"added": 1}
