"""The rules of `docs/writes.md`, case by case. `test_interleaved_writes.py` mixes them."""

import json
import time
from datetime import UTC, datetime

import pytest

from nearkin.importing.request import ImportRequest
from nearkin.operations import imports
from tests.harness.importing import aged, copied, imported, patch, table

TICKET = {"id": "a", "text": "vpn drops", "metadata": {"status": "open"}}
COLUMNS = "id,text,answer,status"


def state(site, id_="a"):
    document = site.stored().get(id_)
    return document and (document["answer"], document["metadata"].get("status"))


def webhook(site, **ticket):
    path = site.folder / "body"
    path.write_text(json.dumps({"ticket": {"id": "a", "subject": "VPN", "description": "vpn drops"} | ticket}))
    return imported(site, path, uploaded=True)


def test_a_retried_post_changes_nothing_for_a_day(site, monkeypatch):
    site.add([TICKET])
    patch(site, "a", answer="Reconnect", metadata={"status": "solved"})
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 23.9 * 3600)
    assert site.add([TICKET])["unchanged"] == 1
    assert state(site) == ("Reconnect", "solved")
    monkeypatch.setattr(time, "time", lambda: now + 24.1 * 3600)
    assert site.add([TICKET])["updated"] == 1
    assert state(site) == ("Reconnect", "open")


def test_a_retried_request_that_names_an_id_twice_changes_nothing(sqlite_site):
    batch = [TICKET | {"text": "draft"}, TICKET]
    sqlite_site.add(batch)
    patch(sqlite_site, "a", metadata={"status": "solved"})
    assert sqlite_site.add(batch)["unchanged"] == 2
    assert state(sqlite_site) == (None, "solved")


def test_only_an_explicit_null_over_http_clears_an_answer(sqlite_site):
    site = sqlite_site
    imported(site, site.file([TICKET | {"answer": "Reconnect"}]))
    imported(site, site.file([TICKET | {"answer": None}]), as_of="now")
    imported(site, table(site, COLUMNS, ["a", "vpn drops", "", "open"]), as_of="now")
    site.add([TICKET, TICKET | {"answer": " "}])
    assert patch(site, "a", answer="").answer == "Reconnect"
    site.add([TICKET | {"answer": None}])
    assert state(site) == (None, "open")
    patch(site, "a", answer="Again")
    assert patch(site, "a", answer=None).answer is None


def test_a_copy_of_an_old_export_undoes_nothing_and_the_account_says_so(site):
    export = table(site, COLUMNS, ["a", "vpn", "", "open"], ["b", "printer", "", "open"], ["c", "mail", "", "open"])
    imported(site, export)
    patch(site, "a", answer="Reconnect", metadata={"status": "solved"})
    site.delete(["b"])
    site.add([{"id": "new", "text": "created live"}])
    expected = site.stored()
    account = imports.run(site.database, "desk", [str(copied(export))], ImportRequest(sync=True))
    assert (account.unchanged, account.spared, account.kept_deleted, account.kept_edits) == (1, 3, 1, 1)
    assert len(account.notes) == 3 and "--as-of" in account.notes[-1]
    assert site.stored() == expected
    assert imported(site, export, sync=True, as_of="now") == {"added": 1, "updated": 1, "unchanged": 1, "deleted": 1}
    assert state(site) == ("Reconnect", "open")


def test_a_field_follows_the_export_again_once_the_export_changes_it(sqlite_site):
    site = sqlite_site
    imported(site, table(site, COLUMNS, ["a", "vpn", "", "open"]))
    patch(site, "a", answer="Ours", metadata={"status": "merged"})
    assert imported(site, table(site, COLUMNS, ["a", "vpn", "Theirs", "open"])) == {"updated": 1, "kept_edits": 1}
    assert state(site) == ("Theirs", "merged")
    assert imported(site, table(site, COLUMNS, ["a", "vpn", "Theirs", "closed"])) == {"updated": 1}
    assert state(site) == ("Theirs", "closed")


def test_a_field_that_no_import_has_had_stays(sqlite_site):
    site = sqlite_site
    imported(site, table(site, "id,text", ["a", "vpn"]))
    patch(site, "a", metadata={"status": "solved"})
    imported(site, table(site, COLUMNS, ["a", "vpn", "", "open"]))
    assert state(site) == (None, "solved")


@pytest.mark.parametrize("as_of", [None, "now"])
def test_an_export_keeps_the_keys_that_only_http_has_written(sqlite_site, as_of):
    site = sqlite_site
    imported(site, site.file([TICKET | {"metadata": {"status": "open", "queue": "network"}}]))
    patch(site, "a", metadata={"merged_into": "b", "queue": "mail"})
    for _ in range(2):
        imported(site, copied(site.file([TICKET])), as_of=as_of, sync=True)
        assert site.stored()["a"]["metadata"] == {"status": "open", "merged_into": "b"}


def test_a_document_is_never_left_with_neither_title_nor_text(sqlite_site):
    imported(sqlite_site, table(sqlite_site, "id,title,text", ["a", "VPN", "vpn drops"]))
    patch(sqlite_site, "a", title=None)
    imported(sqlite_site, table(sqlite_site, "id,title,text", ["a", "VPN", ""]))
    assert sqlite_site.stored()["a"]["title"] == "VPN"


def test_webhooks_follow_the_ticket_and_leave_a_patch_alone(site):
    assert webhook(site, status="open") == {"added": 1}
    for status in ("solved", "open"):
        assert webhook(site, status=status) == {"updated": 1}
    patch(site, "a", answer="Reconnect", metadata={"status": "merged", "merged_into": "b"})
    assert webhook(site, status="open") == {"unchanged": 1}
    assert webhook(site, status="open", priority="high") == {"updated": 1}
    assert state(site) == ("Reconnect", "merged")
    webhook(site, status="closed", priority="high")
    assert site.stored()["a"]["metadata"] == {"status": "closed", "priority": "high", "merged_into": "b"}


def test_a_webhook_is_a_write_that_an_old_export_does_not_undo(sqlite_site):
    site = sqlite_site
    export = table(site, "id,subject,description,status", ["a", "VPN", "vpn drops", "open"])
    imported(site, export)
    webhook(site, status="solved")
    webhook(site, id="new")
    assert imported(site, copied(export), sync=True) == {"spared": 2, "kept_edits": 1}
    site.delete(["a"])
    assert webhook(site, status="solved") == {"added": 1}


def test_an_uploaded_file_is_an_export_that_counts_as_a_post(site):
    rows = [[id_, "vpn", "", "open"] for id_ in "abc"]
    assert imported(site, table(site, COLUMNS, *rows), uploaded=True) == {"added": 3}
    patch(site, "a", metadata={"status": "solved"})
    site.delete(["b"])
    again = table(site, COLUMNS, *rows)
    assert imported(site, again, uploaded=True) == {"unchanged": 2, "spared": 1, "kept_deleted": 1}
    other = table(site, COLUMNS, rows[0])
    assert "deleted" not in imported(site, aged(other), sync=True) | imported(site, copied(other), sync=True)
    assert imported(site, other, sync=True, uploaded=True)["deleted"] == 1
    assert imported(site, other, as_of="now", uploaded=True) == {"updated": 1}


def test_a_webhook_for_a_deleted_zendesk_ticket_removes_it(sqlite_site):
    site, zendesk = sqlite_site, {"url": "https://example.zendesk.com/api/v2/tickets/1.json", "via": {"channel": "web"}}
    webhook(site, status="open", **zendesk)
    assert webhook(site, status="deleted", **zendesk) == {"deleted": 1}
    assert imported(site, aged(table(site, "id,text", ["a", "vpn"]))) == {"spared": 1}


def test_a_retry_still_outranks_an_export_that_was_made_before_it(sqlite_site):
    sqlite_site.add([TICKET])
    made = datetime.now(UTC).isoformat()
    sqlite_site.add([TICKET])
    assert imported(sqlite_site, table(sqlite_site, "id,text", ["a", "older"]), as_of=made)["spared"] == 1
