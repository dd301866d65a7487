"""Add the history of writes, import jobs, stories' members and the `recluster` flag of a job."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _owner() -> sa.Column[int]:
    collection = sa.ForeignKey("collections.id", ondelete="CASCADE")
    return sa.Column("collection_id", sa.Integer, collection, nullable=False, primary_key=True)


def upgrade() -> None:
    op.add_column("documents", sa.Column("received_at", sa.Double))
    op.add_column("documents", sa.Column("history", sa.Text))
    # Revision 0001 knows only the last write, which is the closest that it has to the first.
    op.execute("UPDATE documents SET received_at = written_at WHERE date IS NULL AND written_at IS NOT NULL")

    op.add_column("tombstones", sa.Column("by_id", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("tombstones", sa.Column("answer_digest", sa.Text))
    # Every deletion by id has a time. So has a synced-away document once written over HTTP, which thus stays out too.
    op.execute("UPDATE tombstones SET by_id = TRUE WHERE written_at IS NOT NULL")

    op.add_column("jobs", sa.Column("recluster", sa.Boolean, nullable=False, server_default=sa.false()))

    op.create_table("imported_fields", _owner(), sa.Column("name_digest", sa.Text, primary_key=True))
    op.create_table(
        "story_members",
        _owner(),
        sa.Column("member", sa.BigInteger, primary_key=True),
        sa.Column("story", sa.BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "import_jobs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("collection", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("stage", sa.Text),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("error_code", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("seen_at", sa.Double, nullable=False),
        sa.Column("started_at", sa.Double),
        sa.Column("finished_at", sa.Double),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("result", sa.Text),
    )
    op.create_index("import_jobs_by_end", "import_jobs", ["finished_at"])
    op.create_index("import_jobs_by_collection", "import_jobs", ["collection", "created_at"])
