import re
import subprocess
import sys
from contextlib import contextmanager
from unittest.mock import ANY

import httpx

from tests.harness.machine import eventually, free_port
from tests.harness.site import NEARKIN
from tests.harness.tickets import tickets

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
CONFIG = """
[parameters]
"path.collection" = "desk"
"""


def operations(schema):
    return [(method, path, operation) for path, item in schema["paths"].items() for method, operation in item.items()]


def test_schemathesis_finds_no_500_and_no_undocumented_response(site):
    site.add(tickets())
    site.build()
    (site.folder / "schemathesis.toml").write_text(CONFIG)
    with site.serve(build_processes=0) as server:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--checks", CHECKS]
        command += ["--header", f"Authorization: Bearer {server.key}", "--max-examples", "10", "--seed", "0"]
        command += ["--phases", "examples,fuzzing", "--suppress-health-check", "all"]
        # The collection must outlast the other operations.
        command += ["--exclude-operation-id", "remove_collection"]
        done = subprocess.run(command, cwd=site.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-6000:] + done.stderr
        assert '"level":"error"' not in server.log()


def test_every_route_is_described_typed_and_asks_for_the_key(shared_server):
    schema = shared_server().http.get("/openapi.json").json()
    assert schema["components"]["securitySchemes"]["key"]["scheme"] == "bearer"
    for _, path, operation in operations(schema):
        assert operation["description"] and operation["summary"]
        assert operation.get("security") == (None if path in ("/healthz", "/readyz") else [{"key": []}])
        for status, response in operation["responses"].items():
            assert status == "204" or all(content["schema"] for content in response["content"].values())


def test_an_unknown_query_parameter_is_refused_on_every_route(shared_server):
    http = shared_server().http
    for method, path, _ in operations(http.get("/openapi.json").json()):
        if path.startswith("/v1"):
            address = re.sub(r"{\w+}", "1", path.replace("{collection}", "desk"))
            response = http.request(method, address, params={"colour": "red"}, json={"text": "vpn"})
            assert response.status_code == 422 and "query parameter 'colour'" in response.json()["detail"], path


def test_swagger_loads_nothing_from_the_internet(shared_server):
    http = shared_server().http
    page = http.get("/docs").text
    assert "//" not in page
    assert [http.get(link).status_code for link in re.findall(r'(?:src|href)="([^"]+)"', page)] == [200] * 3


@contextmanager
def demo(site):
    port = free_port()
    command = [*NEARKIN, "demo", "--port", str(port)]
    with subprocess.Popen(command, env=site.environment(), stdout=subprocess.PIPE, text=True) as process:
        try:
            curl = next(line for line in process.stdout if "curl" in line).removeprefix("Try:")
            transport = httpx.HTTPTransport(retries=10)
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=transport, timeout=120) as http:
                eventually(lambda: http.get("/readyz").status_code == 200)
                yield http, curl
        finally:
            process.terminate()


def test_every_example_runs_as_it_stands_on_the_demo(sqlite_site):
    with demo(sqlite_site) as (http, curl):
        listed = http.get("/v1/collections").json()["collections"]
        assert [(each["name"], each["documents"]) for each in listed] == [("news", 300), ("tickets", 168)]
        assert b'"hits":[{' in subprocess.run(curl, shell=True, capture_output=True, check=True).stdout
        for method, path, operation in sorted(
            operations(http.get("/openapi.json").json()), key=lambda each: each[0] == "delete"
        ):
            required = [each for each in operation.get("parameters", ()) if each["required"]]
            given = {each["name"]: each["examples"]["demo"]["value"] for each in required if each["in"] == "path"}
            query = {each["name"]: each["examples"]["demo"]["value"] for each in required if each["in"] == "query"}
            content = operation.get("requestBody", {}).get("content", {})
            body = next((each["examples"]["demo"]["value"] for each in content.values()), None)
            response = http.request(method, path.format(**given), params=query, json=body)
            assert response.is_success, (method, path, response.text)
        assert http.get("/v1/collections").json()["collections"] == [
            each | {"build": ANY, "pending_changes": ANY} for each in listed
        ]
    assert not sqlite_site.settings.data_dir.exists()
