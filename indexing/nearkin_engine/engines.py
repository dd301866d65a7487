"""The engines beyond this machine that a build may use. They come from the settings, never from a request."""

from dataclasses import dataclass, field

from nearkin_engine.errors import InvalidOptionError

QDRANT = "qdrant"


@dataclass(frozen=True)
class QdrantServer:
    """A new collection gets `shards` shards, each in `replicas` copies."""

    url: str
    api_key: str | None = field(repr=False)
    shards: int
    replicas: int


@dataclass(frozen=True)
class Engines:
    dask_scheduler: str | None = None
    qdrant: QdrantServer | None = None

    def require_qdrant(self) -> QdrantServer:
        if self.qdrant is None:
            raise InvalidOptionError("--ann qdrant needs a server: set NEARKIN_QDRANT_URL, or choose another --ann.")
        return self.qdrant


EMBEDDED = Engines()


def collection_name(build_id: str) -> str:
    """Of a build's collection in Qdrant."""
    return f"nearkin-{build_id}"
