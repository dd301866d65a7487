import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import event

from nearkin.errors import ConflictError, NotFoundError, UsageError
from nearkin.settings import Settings
from nearkin.store import collections, engines, erasure, keys, schema
from nearkin.store.database import Database
from nearkin.store.statements import execute
from nearkin_engine.errors import UnavailableError
from tests.harness.machine import free_port


def test_migrations_make_the_schema_that_the_code_declares(site):
    with site.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_the_declared_revision_is_the_newest_migration():
    config = Config()
    config.set_main_option("script_location", "nearkin_migrations:")
    assert ScriptDirectory.from_config(config).get_current_head() == schema.REVISION


def test_commands_that_start_together_migrate_once(site):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: site.run("keys", "create", "--role", "read"), range(3)))
    assert site.database.rows("SELECT count(*) FROM api_keys") == [(3,)]


def test_a_database_from_a_later_release_is_refused(site):
    with site.database.write() as connection:
        execute(connection, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ConflictError, match="Upgrade nearkin"):
        Database.open(site.settings)


def test_a_lock_has_one_holder_at_a_time(site):
    with site.database.lock("a") as first, site.database.lock("a") as second, site.database.lock("b") as other:
        assert (first, second, other) == (True, False, True)
    with site.database.lock("a") as again:
        assert again


def test_a_failed_transaction_leaves_nothing(site):
    with pytest.raises(ZeroDivisionError), site.database.write() as connection:
        execute(connection, "INSERT INTO counters VALUES ('x', 1)")
        raise ZeroDivisionError
    assert site.database.rows("SELECT name FROM counters") == [("collection",)]


def test_a_read_sees_one_snapshot(site):
    site.add([{"text": "one"}])
    with site.database.read() as connection:
        before = execute(connection, "SELECT count(*) FROM documents").scalar()
        site.add([{"text": "two"}])
        assert execute(connection, "SELECT count(*) FROM documents").scalar() == before == 1


def test_the_data_folder_is_made_by_the_first_write_for_its_owner_only(sqlite_site):
    folder = sqlite_site.settings.data_dir
    with pytest.raises(NotFoundError, match="nearkin index"):
        Database.open(sqlite_site.settings, create=False)
    assert not folder.exists()
    sqlite_site.add([{"text": "one"}])
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_a_file_that_is_no_database_gets_a_message(sqlite_site):
    (sqlite_site.settings.folder() / "nearkin.db").write_text("not a database " * 100)
    with pytest.raises(ConflictError, match="not a database"):
        Database.open(sqlite_site.settings)


@pytest.mark.parametrize("url", ["mysql://user:secret@127.0.0.1/db", "nonsense", "sqlite://"])
def test_an_unknown_kind_of_url_is_a_usage_error_that_does_not_repeat_it(tmp_path, url):
    with pytest.raises(UsageError, match="postgresql://") as caught:
        Database(Settings(data_dir=tmp_path, database_url=url))
    assert "secret" not in str(caught.value)


def test_an_unreachable_server_is_named_without_its_password(tmp_path):
    settings = Settings(data_dir=tmp_path, database_url=f"postgresql://user:secret@127.0.0.1:{free_port()}/db")
    with pytest.raises(UnavailableError, match=r"127\.0\.0\.1") as caught:
        Database.open(settings)
    assert "secret" not in str(caught.value)


def test_no_other_process_writes_or_checkpoints_until_a_commit_and_its_checkpoint_are_over(sqlite_site, monkeypatch):
    """What keeps SQLite before 3.51.3 from its WAL-reset race. A second Database shares only what a process would."""
    refused = []

    def intrude(*_):
        for attempt in (lambda: other.write().__enter__(), lambda: erasure.compact(other)):
            with pytest.raises(UnavailableError, match="busy with other writes"):
                attempt()
            refused.append(attempt)

    database = sqlite_site.database
    monkeypatch.setattr(engines, "BUSY_SECONDS", 0.01)
    with Database.open(sqlite_site.settings) as other:
        # A connection returns to the pool after its commit, when SQLite's own lock is already free.
        event.listen(database.engine, "checkin", intrude, once=True)
        with database.write() as connection:
            execute(connection, "INSERT INTO counters VALUES ('x', 1)")
        erasure.compact(other)
    assert len(refused) == 2


def configure(database, setting):
    with database.outside_transaction() as connection:
        connection.execute("SET default_transaction_read_only = off")
        connection.execute(f"ALTER DATABASE {database.engine.url.database} SET {setting}")


def test_postgresqls_idle_timeout_takes_no_lock_from_a_job(open_site):
    with open_site("postgresql") as site:
        configure(site.database, "idle_session_timeout = 200")
        with Database.open(site.settings) as database, database.lock("job") as held:
            time.sleep(0.6)
            with database.lock("job") as free:
                assert held and not free


def test_a_read_only_postgresql_is_unavailable_for_writes_until_it_takes_them_again(open_site):
    with open_site("postgresql") as site:
        site.add([{"id": "a", "text": "one"}])
        configure(site.database, "default_transaction_read_only = on")
        site.database.close_idle()
        for write in (lambda: site.add([{"text": "two"}]), site.key, lambda: erasure.compact(site.database)):
            with pytest.raises(UnavailableError, match="read-only"):
                write()
        configure(site.database, "default_transaction_read_only = off")
        site.add([{"id": "b", "text": "two"}])
        assert set(site.stored()) == {"a", "b"}


def test_a_removed_collection_is_taken_from_every_key(site):
    site.add([{"text": "one"}])
    scopes = [("desk",), ("desk", "other"), ("desk-2",), ()]
    made = [keys.create(site.database, "read", scope) for scope in scopes]
    assert collections.remove(site.database, site.collection()) == [made[0][0].id]
    found = [keys.find(site.database, secret.encode()) for _, secret in made]
    assert found[0] is None and [key.collections for key in found[1:]] == ["other", "desk-2", None]
