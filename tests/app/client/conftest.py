import pytest

import nearkin


@pytest.fixture(params=["embedded", "http"])
def client(request, shared_server):
    """Either kind of client, on the shared server's data."""
    server = shared_server()
    embedded = request.param == "embedded"
    with nearkin.open(server.site.settings.data_dir) if embedded else nearkin.connect(server.url, server.key) as opened:
        yield opened
