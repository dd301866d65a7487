"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _owner(*, primary_key: bool = False) -> sa.Column[int]:
    collection = sa.ForeignKey("collections.id", ondelete="CASCADE")
    return sa.Column("collection_id", sa.Integer, collection, nullable=False, primary_key=primary_key)


def upgrade() -> None:
    counters = op.create_table(
        "counters",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.BigInteger, nullable=False),
    )
    op.bulk_insert(counters, [{"name": "collection", "value": 0}])
    op.create_table(
        "collections",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("change", sa.BigInteger, nullable=False),
        sa.Column("documents", sa.BigInteger, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("build_id", sa.Text),
        sa.Column("build_options", sa.Text, nullable=False),
        sa.Column("input_options", sa.Text, nullable=False),
        sa.Column("next_cluster_id", sa.BigInteger, nullable=False),
        sa.Column("paused", sa.Boolean, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("retry_at", sa.Double, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "documents",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False),
        sa.Column("collection_id", sa.Integer, nullable=False),
        sa.Column("id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("digest", sa.LargeBinary, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("written_at", sa.Double),
        sa.Column("date", sa.Text),
        sa.Column("metadata", sa.Text, nullable=False),
        sa.Column("title", sa.Text),
        sa.Column("answer", sa.Text),
        sa.Column("text", sa.Text),
    )
    op.create_index("documents_by_id", "documents", ["collection_id", "id"], unique=True)
    op.create_table(
        "tombstones",
        _owner(primary_key=True),
        sa.Column("id_digest", sa.LargeBinary, primary_key=True),
        sa.Column("key", sa.BigInteger),
        sa.Column("id", sa.Text),
        sa.Column("written_at", sa.Double),
    )
    op.create_index("tombstones_by_key", "tombstones", ["key"])
    op.create_table("metadata_keys", _owner(primary_key=True), sa.Column("name", sa.Text, primary_key=True))
    op.create_table(
        "cluster_names",
        _owner(primary_key=True),
        sa.Column("cluster_id", sa.BigInteger, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
    )
    op.create_table(
        "builds",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("collection_id", sa.Integer, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("change", sa.BigInteger, nullable=False),
        sa.Column("options", sa.Text, nullable=False),
        sa.Column("timezone", sa.Text, nullable=False),
        sa.Column("manifest", sa.Text),
        sa.Column("damage", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_index("builds_by_collection", "builds", ["collection_id"])
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text, primary_key=True),
        _owner(),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("claimed", sa.Boolean, nullable=False),
        sa.Column("automatic", sa.Boolean, nullable=False),
        sa.Column("options", sa.Text, nullable=False),
        sa.Column("retrain", sa.Boolean, nullable=False),
        sa.Column("stage", sa.Text),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("build_id", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("started_at", sa.Double),
        sa.Column("finished_at", sa.Double),
    )
    op.create_index("jobs_by_status", "jobs", ["status"])
    op.create_index("jobs_by_collection", "jobs", ["collection_id"])
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("digest", sa.LargeBinary, nullable=False, unique=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("collections", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
    )
