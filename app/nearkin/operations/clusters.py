"""The clusters of a collection's active build, with the names that users gave them."""

from typing import Any

from nearkin import limits
from nearkin.errors import NotFoundError, UsageError
from nearkin.search.live import LiveCollection
from nearkin.store import collections, documents
from nearkin_engine.results import Cluster

_SNIPPET_LENGTH = 240


def listing(live: LiveCollection) -> list[dict[str, Any]]:
    """Largest first."""
    return [_summary(live, cluster) for cluster in live.searcher.clusters()]


def detail(live: LiveCollection, cluster_id: int) -> dict[str, Any]:
    cluster = _find(live, cluster_id)
    return _summary(live, cluster) | {"documents": previews(live, live.searcher.typical(cluster_id))}


def rename(live: LiveCollection, cluster_id: int, name: str | None) -> None:
    """None returns the cluster to the build's own label."""
    _find(live, cluster_id)
    if name is not None:
        name = " ".join(name.replace("\0", "").split())
        if not 0 < len(name) <= limits.MAX_LABEL_LENGTH:
            raise UsageError(f"A cluster's label has 1 to {limits.MAX_LABEL_LENGTH} characters.")
    collections.name_cluster(live.database, live.collection_id, cluster_id, name)


def previews(live: LiveCollection, ids: tuple[str, ...]) -> list[dict[str, Any]]:
    """Those of the documents that exist, in order, each with the start of its text in place of the whole."""
    with live.database.read() as connection:
        found = documents.read(connection, live.collection_id, ids)
    shown = [found[id_].as_json() for id_ in ids if id_ in found]
    for document in shown:
        document["snippet"] = clipped(document.pop("text") or document["title"], _SNIPPET_LENGTH)
    return shown


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"


def _find(live: LiveCollection, cluster_id: int) -> Cluster:
    for cluster in live.searcher.clusters():
        if cluster.id == cluster_id:
            return cluster
    raise NotFoundError(f"The active build has no cluster {cluster_id}. List the clusters.", "cluster_not_found")


def _summary(live: LiveCollection, cluster: Cluster) -> dict[str, Any]:
    return {"id": cluster.id, "label": live.label(cluster.id), "keywords": cluster.keywords, "size": cluster.size}
