"""Alembic's entry point. The service passes its own connection; the `alembic` command uses the settings."""

from alembic import context
from sqlalchemy import Connection

from nearkin.settings import load_settings
from nearkin.store.database import Database
from nearkin.store.schema import metadata


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with Database(load_settings()) as database, database.write() as own:
        migrate(own)
