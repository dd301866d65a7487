import os
import secrets

import pytest

from nearkin_engine.building.builder import build
from nearkin_engine.builds.build import Build
from nearkin_engine.corpus.memory import MemoryCorpus
from nearkin_engine.engines import EMBEDDED, Engines, QdrantServer
from nearkin_engine.options import BuildOptions
from nearkin_engine.search.searcher import Searcher
from tests.indexing.corpora import sample_tickets

_in_qdrant = []


@pytest.fixture(scope="session")
def build_with(tmp_path_factory):
    """`build_with(records, **options)` makes a real build and opens it."""

    def built(records, previous=None, *, engines=EMBEDDED, **options):
        folder = tmp_path_factory.mktemp("build") / f"test-{secrets.token_hex(6)}"
        keywords = {
            name: options.pop(name)
            for name in ("retrain", "recluster", "keep_model", "reuse_rows", "accept_worse", "progress")
            if name in options
        }
        keywords["first_cluster_id"] = previous.manifest.next_cluster_id if previous else 1
        build(MemoryCorpus(records), folder, BuildOptions(**options), previous=previous, engines=engines, **keywords)
        if options.get("ann") == "qdrant":
            _in_qdrant.append(folder.name)
        return Build.open(folder, engines)

    return built


@pytest.fixture(scope="session")
def qdrant(tmp_path_factory):
    """The server that NEARKIN_TEST_QDRANT_URL names, or else Qdrant's engine in this process."""
    from nearkin_engine.qdrant import connection
    from tests.harness.edge import EdgeClient

    url = os.environ.get("NEARKIN_TEST_QDRANT_URL", "edge")
    client, connect = EdgeClient(tmp_path_factory.mktemp("qdrant")), connection._client
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connection, "_client", lambda url, key: client if url == "edge" else connect(url, key))
        engines = Engines(qdrant=QdrantServer(url, os.environ.get("NEARKIN_TEST_QDRANT_API_KEY"), shards=2, replicas=2))
        yield engines
        for name in _in_qdrant:
            connection.drop(engines.qdrant, name)


@pytest.fixture(scope="session")
def tickets_build(build_with):
    return build_with(sample_tickets())


@pytest.fixture
def tickets(tickets_build):
    """A searcher of the test's own over the demo's tickets."""
    return Searcher(tickets_build)
