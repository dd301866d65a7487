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


@pytest.fixture(scope="session")
def build_with(tmp_path_factory):
    """`build_with(records, **options)` makes a real build and opens it."""

    def built(records, previous=None, *, engines=EMBEDDED, **options):
        folder = tmp_path_factory.mktemp("build") / f"test-{secrets.token_hex(6)}"
        keywords = {
            name: options.pop(name) for name in ("retrain", "recluster", "accept_worse", "progress") if name in options
        }
        keywords["first_cluster_id"] = previous.manifest.next_cluster_id if previous else 1
        build(MemoryCorpus(records), folder, BuildOptions(**options), previous=previous, engines=engines, **keywords)
        if options.get("ann") == "qdrant":
            in_qdrant.append((engines.qdrant, folder.name))
        return Build.open(folder, engines)

    in_qdrant = []
    yield built
    for server, name in in_qdrant:
        from nearkin_engine.qdrant.connection import drop

        drop(server, name)


@pytest.fixture(scope="session")
def qdrant():
    """The server that NEARKIN_TEST_QDRANT_URL names, or else the client's local mode."""
    url = os.environ.get("NEARKIN_TEST_QDRANT_URL", ":memory:")
    return Engines(qdrant=QdrantServer(url, os.environ.get("NEARKIN_TEST_QDRANT_API_KEY"), shards=2, replicas=2))


@pytest.fixture(scope="session")
def tickets_build(build_with):
    return build_with(sample_tickets())


@pytest.fixture
def tickets(tickets_build):
    """A searcher of the test's own over the demo's tickets."""
    return Searcher(tickets_build)
