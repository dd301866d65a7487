"""Fixtures on real parts. A test that takes `site`, `server` or `desk` runs on SQLite and on PostgreSQL."""

import os
from contextlib import ExitStack, closing, contextmanager
from functools import cache

import pytest

pytest.register_assert_rewrite("tests.harness")

from tests.harness.postgres import Postgres, own_postgres  # noqa: E402
from tests.harness.site import Site, unique_name  # noqa: E402
from tests.harness.tickets import tickets  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEARKIN_") and "_TEST_" not in name]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def open_site(tmp_path_factory):
    """`with open_site("postgresql") as site` gives an empty installation. PostgreSQL starts when first asked for."""

    @cache
    def postgres():
        url = os.environ.get("NEARKIN_TEST_DATABASE_URL")
        return Postgres(url) if url else session.enter_context(own_postgres())

    @contextmanager
    def opened(backend="sqlite"):
        with ExitStack() as stack:
            url = None if backend == "sqlite" else stack.enter_context(postgres().database())
            yield stack.enter_context(closing(Site(tmp_path_factory.mktemp("site"), url)))

    with ExitStack() as session:
        yield opened


@pytest.fixture(params=["sqlite", "postgresql"])
def backend(request):
    return request.param


@pytest.fixture
def site(open_site, backend):
    """An empty installation of the test's own."""
    with open_site(backend) as opened:
        yield opened


@pytest.fixture
def sqlite_site(open_site):
    """The same, for what does not depend on the database."""
    with open_site() as opened:
        yield opened


@pytest.fixture(scope="session")
def shared_server(open_site):
    """`shared_server(backend)` starts that backend's server once, with keys and a built `desk` of 60 tickets."""
    servers = {}
    with ExitStack() as stack:

        def started(backend="sqlite"):
            if backend not in servers:
                site = stack.enter_context(open_site(backend))
                site.add(tickets())
                site.build(clusters=4)
                servers[backend] = stack.enter_context(site.serve())
            return servers[backend]

        yield started


@pytest.fixture
def server(shared_server, backend):
    """A server that tests share. They only read `desk`, and write to collections of their own."""
    return shared_server(backend)


@pytest.fixture
def name():
    """A name for the test's own collection on the shared server."""
    return unique_name()


@pytest.fixture
def desk(server, name):
    """The path of the test's own collection on the shared server, with 60 tickets built into 4 clusters."""
    server.site.add(tickets(), name)
    server.site.build(name, clusters=4)
    return f"/v1/collections/{name}"
