"""The write rules on a database that was written at revision 0001."""

from hashlib import sha256

import pytest
from alembic.command import upgrade
from alembic.config import Config

from nearkin.documents.document import Stored, derive_id
from nearkin.store.changes import Packed
from nearkin.store.corpus import StoredCorpus
from nearkin.store.database import Database
from nearkin.store.schema import key_of
from nearkin.store.statements import execute
from tests.harness.importing import imported, patch, table

WRITTEN_AT = 1_700_000_000.0
QUESTION = derive_id(None, "question", None)
DOCUMENTS = [("imported", None, None), ("answered", "Reconnect", WRITTEN_AT)]
TOMBSTONES = [("erased", WRITTEN_AT), ("synced", None), (QUESTION, WRITTEN_AT)]


@pytest.fixture
def old_site(site):
    with Database(site.settings) as database, database.write() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "nearkin_migrations:")
        upgrade(config, "0001")
        execute(connection, "INSERT INTO collections VALUES (1, 'desk', 2, 2, 0, NULL, '{}', '{}', 1, FALSE, 0, 0, 0)")
        for change, (id_, answer, written_at) in enumerate(DOCUMENTS, 1):
            _, digest, size = Packed.of(Stored(id_, None, "vpn", answer, None, {"status": "new"}))
            row = (key_of(1, change), id_, digest, size, written_at, '{"status":"new"}', answer)
            execute(connection, "INSERT INTO documents VALUES (?, 1, ?, ?, ?, ?, NULL, ?, NULL, ?, 'vpn')", row)
        for id_, written_at in TOMBSTONES:
            row = (sha256(id_.encode()).digest()[:16], written_at)
            execute(connection, "INSERT INTO tombstones VALUES (1, ?, NULL, NULL, ?)", row)
    return site


def export(site, status):
    rows = ([id_, "vpn", "", status] for id_ in ("imported", "answered", "erased", "synced"))
    return table(site, "id,text,answer,status", *rows)


def test_writes_and_deletions_from_before_the_upgrade_stand(old_site):
    site = old_site
    counts = imported(site, export(site, "open"))
    assert counts == {"added": 1, "updated": 1, "spared": 2, "kept_deleted": 1, "kept_edits": 1}
    statuses = {id_: each["metadata"]["status"] for id_, each in site.stored().items()}
    assert statuses == {"imported": "open", "answered": "new", "synced": "open"}
    imported(site, export(site, "closed"))
    answered = site.stored()["answered"]
    assert (answered["answer"], answered["metadata"]) == ("Reconnect", {"status": "closed"})


def test_a_value_from_before_the_upgrade_counts_as_the_last_imported(old_site):
    patch(old_site, "imported", metadata={"status": "merged"})
    for status, expected in [("new", "merged"), ("closed", "closed")]:
        imported(old_site, export(old_site, status))
        assert old_site.stored()["imported"]["metadata"] == {"status": expected}


def test_a_deleted_question_does_not_come_back_under_its_second_answer(old_site):
    faq = table(old_site, "question,answer", ["question", "yes"], ["question", "no"])
    assert imported(old_site, faq) == {"spared": 2, "kept_deleted": 2}


def test_an_undated_document_counts_from_its_last_write(old_site):
    corpus = StoredCorpus(old_site.database, old_site.collection())
    assert [record.fields.get("received") for record in corpus.read(corpus.numbers())] == [None, (WRITTEN_AT,)]
