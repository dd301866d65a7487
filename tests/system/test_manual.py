"""The examples in the docs, run as they are printed."""

import os
import re
import shutil
import subprocess
import sys

import httpx

from tests.harness.machine import require
from tests.harness.manual import DOCS, behind_nginx, blocks
from tests.harness.site import ids


def test_every_route_is_in_the_api_reference(shared_server):
    manual = (DOCS / "api.md").read_text(encoding="utf-8")
    paths = shared_server().http.get("/openapi.json").json()["paths"]
    routes = [f"`{method.upper()} {path}`" for path, item in paths.items() for method in item]
    assert [route for route in routes if route.replace("/v1/collections/{collection}", "C") not in manual] == []


def run_ticket_examples(server, command):
    environment = os.environ | {"NEARKIN_URL": server.url, "NEARKIN_KEY": server.site.key("write", "support")}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    left = server.site.stored("support")
    server.http.delete("/v1/collections/support")
    assert [(id_, each["metadata"]["status"]) for id_, each in left.items()] == [("T-1042", "solved")]
    assert "power saving" in done.stdout


def test_the_curl_examples_take_a_ticket_through_its_life(shared_server):
    require(shutil.which("curl"), "curl")
    script = "\n".join(block for block in blocks("helpdesk.md", "sh") if "curl" in block or "api " in block)
    run_ticket_examples(shared_server(), ["sh", "-ec", script])


def test_the_python_example_takes_a_ticket_through_its_life(shared_server):
    run_ticket_examples(shared_server(), [sys.executable, "-c", "\n".join(blocks("helpdesk.md", "python"))])


def test_the_nginx_configuration_serves_everything_below_a_prefix(shared_server, tmp_path):
    server = shared_server()
    headers = {"Authorization": f"Bearer {server.key}"}
    with behind_nginx(server, tmp_path) as address, httpx.Client(base_url=address, headers=headers) as client:
        assert ids(client.post("/nearkin/v1/collections/desk/similar", json={"text": "ref7x"}).json())[0] == "T-7"
        documents = "/nearkin/v1/collections/proxied/documents"
        client.post(documents, json=[{"id": "a//b c?", "text": "word " * 400_000}]).raise_for_status()
        assert client.get(f"{documents}/a%2F%2Fb%20c%3F").json()["id"] == "a//b c?"
        assert client.get("/nearkin/openapi.json").json()["servers"] == [{"url": "/nearkin"}]
        pages = ["/nearkin/docs", "/nearkin/"]
        for page in map(client.get, pages):
            links = re.findall(r"""(?:src=|href=|url: )["']((?!#|data:)[^"']+)""", page.raise_for_status().text)
            assert {client.get(page.url.join(link)).status_code for link in links} == {200}
