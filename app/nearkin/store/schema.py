"""The tables. Times are epoch seconds, and JSON is kept as text, so that both databases hold the same values."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

REVISION = "0002"
"""The newest migration. Knowing it spares every start the import of Alembic."""

CHANGE_BITS = 40
CHANGE_MASK = (1 << CHANGE_BITS) - 1


def key_of(collection_id: int, change: int) -> int:
    """A change's key. One integer finds a hit, and one range holds a collection's changes in order."""
    return collection_id << CHANGE_BITS | change


def _owner(*, primary_key: bool = False) -> Column[int]:
    return Column(
        "collection_id",
        Integer,
        ForeignKey("collections.id", ondelete="CASCADE"),
        nullable=False,
        primary_key=primary_key,
    )


# In SQLite only INTEGER makes the primary key the row's own address.
_Key = BigInteger().with_variant(Integer, "sqlite")
# Ids sort by code point in both databases, whatever the server's locale.
_Id = Text().with_variant(Text(collation="C"), "postgresql")

metadata = MetaData()

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)

collections = Table(
    "collections",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False, unique=True),
    Column("change", BigInteger, nullable=False),
    Column("documents", BigInteger, nullable=False),
    # Rises when metadata keys, cluster names or the time zone change, which workers keep in memory.
    Column("revision", BigInteger, nullable=False),
    Column("build_id", Text),
    Column("build_options", Text, nullable=False),
    Column("input_options", Text, nullable=False),
    Column("next_cluster_id", BigInteger, nullable=False),
    Column("paused", Boolean, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("retry_at", Double, nullable=False),
    Column("created_at", Double, nullable=False),
)

documents = Table(
    "documents",
    metadata,
    Column("key", _Key, primary_key=True, autoincrement=False),
    Column("collection_id", Integer, nullable=False),
    Column("id", _Id, nullable=False),
    Column("digest", LargeBinary, nullable=False),
    Column("size", Integer, nullable=False),
    # The last write over HTTP, which an older file must not undo.
    Column("written_at", Double),
    Column("date", Text),
    Column("metadata", Text, nullable=False),
    Column("title", Text),
    Column("answer", Text),
    Column("text", Text),
    # The first write over HTTP, which is when an undated document counts as having arrived.
    Column("received_at", Double),
    # What the rules of `nearkin.documents.writes` need to know of earlier writes, as JSON. Null if only imported.
    Column("history", Text),
    Index("documents_by_id", "collection_id", "id", unique=True),
)

tombstones = Table(
    "tombstones",
    metadata,
    _owner(primary_key=True),
    Column("id_digest", LargeBinary, primary_key=True),
    # Both are null once no build holds the document. The digest alone then keeps an older file from restoring it.
    Column("key", BigInteger),
    Column("id", Text),
    Column("written_at", Double),
    # False if an import removed it, so that a later import may restore it.
    Column("by_id", Boolean, nullable=False, server_default=false()),
    # Tells apart the rows that share a derived id. Null for any other id.
    Column("answer_digest", Text),
    Index("tombstones_by_key", "key"),
)

# The fields and metadata keys that imported files have had, even with empty cells.
imported_fields = Table(
    "imported_fields",
    metadata,
    _owner(primary_key=True),
    Column("name_digest", Text, primary_key=True),
)

# Keeps stories' ids stable. A member is a 63-bit hash of a document's id.
story_members = Table(
    "story_members",
    metadata,
    _owner(primary_key=True),
    Column("member", BigInteger, primary_key=True),
    Column("story", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

metadata_keys = Table(
    "metadata_keys",
    metadata,
    _owner(primary_key=True),
    Column("name", Text, primary_key=True),
)

cluster_names = Table(
    "cluster_names",
    metadata,
    _owner(primary_key=True),
    Column("cluster_id", BigInteger, primary_key=True),
    Column("name", Text, nullable=False),
)

builds = Table(
    "builds",
    metadata,
    Column("id", Text, primary_key=True),
    # No foreign key: the row outlives its collection until the folder has been removed.
    Column("collection_id", Integer, nullable=False),
    Column("state", Text, nullable=False),
    Column("change", BigInteger, nullable=False),
    Column("options", Text, nullable=False),
    Column("timezone", Text, nullable=False),
    Column("manifest", Text),
    Column("damage", Text),
    Column("created_at", Double, nullable=False),
    Index("builds_by_collection", "collection_id"),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    _owner(),
    Column("status", Text, nullable=False),
    Column("claimed", Boolean, nullable=False),
    Column("automatic", Boolean, nullable=False),
    Column("options", Text, nullable=False),
    Column("retrain", Boolean, nullable=False),
    Column("stage", Text),
    Column("progress", Double, nullable=False),
    Column("error", Text),
    Column("build_id", Text),
    Column("created_at", Double, nullable=False),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("recluster", Boolean, nullable=False, server_default=false()),
    Index("jobs_by_status", "status"),
    Index("jobs_by_collection", "collection_id"),
)

import_jobs = Table(
    "import_jobs",
    metadata,
    Column("id", Text, primary_key=True),
    # A name, since neither a dry run nor a failed import creates the collection.
    Column("collection", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("stage", Text),
    Column("progress", Double, nullable=False),
    Column("error", Text),
    Column("error_code", Text),
    Column("created_at", Double, nullable=False),
    # When the machine that holds the upload of a queued job last said so.
    Column("seen_at", Double, nullable=False),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("request", Text, nullable=False),
    Column("result", Text),
    Index("import_jobs_by_end", "finished_at"),
    Index("import_jobs_by_collection", "collection", "created_at"),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    # Names joined by spaces; null allows every collection.
    Column("collections", Text),
    Column("created_at", Double, nullable=False),
)
