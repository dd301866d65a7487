import json
import re
import socket

import pytest

from nearkin.store import jobs
from tests.harness.machine import eventually
from tests.harness.tickets import tickets

DESK = "/v1/collections/desk"
READING = ("similar", "similar/batch", "duplicates", "topics", "stories", "members", "map/places")


def routes(server, collection):
    """Every method and path that the schema lists, except the probes."""
    for template, operations in server.http.get("/openapi.json").json()["paths"].items():
        path = re.sub(r"{\w+}", "1", template.replace("{collection}", collection))
        yield from ((method.upper(), path) for method in operations if path not in ("/healthz", "/readyz"))


@pytest.mark.parametrize("key", [None, "nk_wrong"])
def test_every_route_needs_a_key_and_says_how_to_make_one(server, key):
    with server.client(key) as client:
        for method, path in routes(server, "desk"):
            response = client.request(method, path, json={"text": "vpn"})
            assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer"), path
            assert "nearkin keys create" in response.json()["detail"]
        assert {client.get(path).status_code for path in ("/healthz", "/readyz", "/docs")} == {200}


@pytest.mark.parametrize("collection", ["desk", "absent"])
def test_a_limited_key_is_refused_on_every_route_of_another_collection(server, collection):
    with server.client(server.site.key("admin", "des", "desk2")) as client:
        for method, path in routes(server, collection):
            if path.startswith("/v1/collections/"):
                assert client.request(method, path, json={"text": "vpn"}).status_code == 403, path


def test_a_limited_key_sees_only_its_own_in_listings_jobs_and_metrics(server, name):
    server.site.add(tickets(2), name)
    (foreign,) = jobs.recent(server.site.database, [server.site.collection().id])
    with server.client(server.site.key("admin", name)) as client:
        assert [each["name"] for each in client.get("/v1/collections").json()["collections"]] == [name]
        assert client.get("/v1/jobs").json() == {"jobs": []}
        assert client.get("/v1/jobs", params={"collection": "desk"}).status_code == 403
        for method, path in [("GET", foreign.id), ("POST", f"{foreign.id}/cancel"), ("GET", "latest")]:
            assert client.request(method, f"/v1/jobs/{path}").json()["code"] == "job_not_found"
        assert set(re.findall(r'collection="(\w+)"', client.get("/metrics").text)) == {name}


def test_a_read_key_changes_nothing(server):
    with server.client(server.site.key("read")) as client:
        for method, path in routes(server, "desk"):
            reads = method == "GET" or path.endswith(READING)
            response = client.request(method, path.replace("/jobs/1", "/jobs/latest"), json={})
            assert (response.status_code == 403) != reads, path


def test_a_write_key_changes_documents_but_not_builds_or_collections(server, name):
    path = f"/v1/collections/{name}"
    with server.client(server.site.key("write")) as client:
        assert client.post(f"{path}/documents", json=tickets(1)).status_code == 200
        refused = client.post(f"{path}/builds"), client.post(f"{path}/builds/latest/activate"), client.delete(path)
        assert [response.status_code for response in refused] == [403] * 3


def test_a_revoked_key_fails_on_its_next_request(server):
    key = server.site.key("read")
    with server.client(key) as client:
        assert client.post(f"{DESK}/similar", json={"text": "vpn"}).status_code == 200
        server.site.run("keys", "revoke", key)
        assert client.post(f"{DESK}/similar", json={"text": "vpn"}).status_code == 401


def test_logs_are_json_with_request_ids_and_without_text_or_keys(server, name):
    path = f"/v1/collections/{name}"
    server.http.post(f"{path}/documents", json=[{"id": "confidential-id", "text": "confidential"}])
    server.http.post(f"{path}/documents", json=[{"text": "confidential", "date": "confidential"}])
    server.http.get(f"{path}/documents/confidential-id")
    server.http.get("/confidential", params={"key": server.key})
    response = server.http.post(f"{path}/similar", json={"text": "confidential"}, headers={"X-Request-ID": name})
    assert response.headers["x-request-id"] == name
    line = eventually(
        lambda: [each for each in map(json.loads, server.log().splitlines()) if each.get("request_id") == name]
    )
    assert (line[0]["route"], line[0]["status"], line[0]["collection"]) == (
        "/v1/collections/{collection}/similar",
        200,
        name,
    )
    assert "confidential" not in server.log() and server.key not in server.log()


@pytest.fixture(scope="module")
def small_server(open_site):
    with open_site() as site, site.serve(auth=False, max_body_mb=1, max_requests=2) as server:
        yield server


def test_without_keys_a_foreign_host_or_origin_is_refused(small_server):
    def status(**headers):
        return small_server.http.get("/v1/collections", headers=headers).status_code

    port = small_server.port
    assert (
        status() == status(Origin=small_server.url) == status(Host=f"localhost:{port}") == status(Host="[::1]") == 200
    )
    assert status(Host="example.test") == status(Host=f"127.0.0.1.example.test:{port}") == 403
    assert status(Forwarded="for=192.0.2.1") == status(**{"X-Forwarded-For": "192.0.2.1"}) == 403
    assert status(Origin="http://example.test") == status(Origin="null") == status(Origin="http://127.0.0.1:1") == 403


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(small_server):
    body = json.dumps([{"text": "word " * 300_000}]).encode()
    for content in (body, iter([body[:1000], body[1000:]])):
        response = small_server.http.post(f"{DESK}/documents", content=content)
        assert (response.status_code, response.json()["code"]) == (413, "too_large")


def test_overload_is_a_503_with_retry_after_that_passes(small_server):
    head = (
        f"POST {DESK}/similar HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n".encode()
    )
    address = ("127.0.0.1", small_server.port)
    with socket.create_connection(address) as first, socket.create_connection(address) as second:
        for held in (first, second):
            held.sendall(head)
            assert b" 100 " in held.recv(1024)
        refused = small_server.http.get("/v1/collections")
        assert (refused.json()["code"], refused.headers["retry-after"]) == ("overloaded", "2")
        assert small_server.http.get("/healthz").status_code == 200
    eventually(lambda: small_server.http.get("/v1/collections").status_code == 200)


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("documents", [{"text": "x"}] * 10_001),
        ("documents/delete", {"ids": ["x"] * 10_001}),
        ("similar/batch", {"queries": [{"text": "x"}] * 1_001}),
        ("similar/batch", {"queries": [{"text": "x", "k": 1_000}] * 101}),
    ],
    ids=["documents", "ids", "queries", "hits"],
)
def test_a_batch_past_its_limit_is_refused(shared_server, route, body):
    assert shared_server().http.post(f"{DESK}/{route}", json=body).status_code == 422
