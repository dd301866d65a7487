import pytest

from indexing.build import Build
from indexing.builder import build
from indexing.memory_corpus import MemoryCorpus
from indexing.options import BuildOptions
from indexing.searcher import Searcher
from tests.indexing.corpora import sample_tickets


@pytest.fixture(scope="session")
def build_with(tmp_path_factory):
    """`build_with(records, **options)` makes a real build and opens it."""

    def built(records, previous=None, retrain=False, accept_worse=False, **options):
        folder = tmp_path_factory.mktemp("build") / "build"
        first = previous.manifest.next_cluster_id if previous else 1
        keywords = {"previous": previous, "retrain": retrain, "accept_worse": accept_worse, "first_cluster_id": first}
        build(MemoryCorpus(records), folder, BuildOptions(**options), **keywords)
        return Build.open(folder)

    return built


@pytest.fixture(scope="session")
def tickets_build(build_with):
    return build_with(sample_tickets())


@pytest.fixture
def tickets(tickets_build):
    """A searcher of the test's own over the demo's tickets."""
    return Searcher(tickets_build)
