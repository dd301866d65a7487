import gzip
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from nearkin import limits
from tests.harness.machine import eventually

CSV = b"id,subject,description,who\n1,VPN,The VPN drops,Ona\n2,Printer,The printer jams,Jonas\n"
TICKET = {"ticket": {"id": 7, "subject": "VPN", "description": "The VPN drops", "status": "open"}}


def send(server, name, body, **parameters):
    """The job, once it has ended."""
    response = server.http.post(f"/v1/collections/{name}/imports", content=body, params=parameters)
    assert response.status_code == 202, response.text
    return server.wait_for_job(response.json()["id"])


def leftovers(site):
    return [path for folder in ("uploads", "scratch") for path in site.settings.data_dir.glob(f"{folder}/*")]


def test_a_file_is_imported_by_a_job_with_options_that_are_remembered(server, name):
    options = {"filename": "tickets.csv.gz", "drop_field": "who", "timezone": "Asia/Tokyo"}
    job = send(server, name, gzip.compress(CSV), **options)
    assert (job["kind"], job["status"], job["progress"], job["result"]["added"]) == ("import", "succeeded", 1, 2)
    assert job["result"]["files"][0]["source"].startswith("tickets.csv")
    send(server, name, b'[{"id": 3, "text": "Mail", "who": "Ona", "date": "2026-03-01T09:00:00"}]')
    stored = server.site.stored(name)
    assert [each["metadata"] for each in stored.values()] == [{}] * 3
    assert stored["3"]["date"] == "2026-03-01T00:00:00Z"
    assert not leftovers(server.site)


def test_a_webhook_is_stored_before_the_answer_and_its_retry_undoes_nothing(server, name):
    path = f"/v1/collections/{name}"
    with server.client(server.site.key("write", name)) as client:
        response = client.post(f"{path}/imports", json=TICKET)
        assert (response.status_code, response.json()["status"]) == (202, "succeeded")
        assert client.get(f"/v1/jobs/{response.json()['id']}").json() == response.json()
        patched = client.patch(f"{path}/documents/7", json={"answer": "Reconnect", "metadata": {"status": "solved"}})
        assert client.post(f"{path}/imports", json=TICKET).json()["result"]["unchanged"] == 1
        assert client.get(f"{path}/documents/7").json() == patched.json()
        assert client.post(f"{path}/imports", json=TICKET, params={"build": True}).status_code == 403


def test_a_burst_of_small_imports_is_never_refused(server, name):
    count = 2 * limits.MAX_WAITING_JOBS + 10

    def post(number):
        body = f"id,text\n{number},vpn\n" if number % 4 else f'{{"id": {number}, "text": "vpn"}}'
        return server.http.post(f"/v1/collections/{name}/imports", content=body).raise_for_status().json()["id"]

    with ThreadPoolExecutor(8) as pool:
        job_ids = list(pool.map(post, range(count)))
    assert {server.wait_for_job(job_id)["status"] for job_id in job_ids} == {"succeeded"}
    assert len(server.site.stored(name)) == count
    assert len(server.http.get("/v1/jobs", params={"collection": name, "kind": "import"}).json()["jobs"]) == count
    assert server.http.get("/v1/jobs", params={"collection": name, "kind": "build"}).json()["jobs"] == []


def test_a_dry_run_shows_the_columns_even_if_it_fails_and_creates_nothing(shared_server, name):
    server, body = shared_server(), b"ref,gripe,fix,who\n1,vpn,reboot,Ona\n"
    failed = send(server, name, body, dry_run=True)
    assert (failed["status"], failed["error_code"]) == ("failed", "missing_column")
    assert "`text_field`" in failed["error"] and failed["error"].startswith("request body")
    assert failed["result"]["files"][0]["columns"][1] == {"name": "gripe", "examples": ["vpn"]}
    result = send(server, name, body, dry_run=True, text_field="gripe", id_field="", drop_field="who")["result"]
    assert (result["added"], result["files"][0]["fields"]) == (1, {"text": "gripe"})
    assert result["first_documents"][0]["metadata"] == {"ref": 1, "fix": "reboot"}
    assert "Ona" not in str(result)
    assert server.http.get(f"/v1/collections/{name}").status_code == 404
    with server.client(server.site.key("read")) as reader:
        seen = reader.get(f"/v1/jobs/{failed['id']}").json()
    assert (seen["result"], seen["error"]) == (None, "missing_column")


def test_a_build_follows_on_request(shared_server, name):
    server = shared_server()
    build = server.wait_for_job(send(server, name, CSV, build=True)["result"]["build_job"])
    assert (build["kind"], build["build"]) == ("build", server.site.collection(name).build_id)


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"content": b""}, "empty"),
        ({"files": {"file": CSV}}, "--data-binary"),
        ({"content": CSV, "params": {"timezone": "Mars"}}, "timezone"),
        ({"content": CSV, "params": {"as_of": "yesterday"}}, "as_of"),
        ({"content": CSV, "params": {"text_column": "x"}}, "text_field"),
    ],
)
def test_a_wrong_request_is_refused_at_once(shared_server, name, request_, cause):
    response = shared_server().http.post(f"/v1/collections/{name}/imports", **request_)
    assert response.status_code == 422 and cause in response.json()["detail"]


def test_an_upload_has_its_own_limit_and_leaves_nothing_when_it_breaks_off(sqlite_site):
    rows = b"id,text\n" + b"".join(b"%d,%s\n" % (number, b"word " * 10_000) for number in range(30))
    with sqlite_site.serve(auth=False, max_body_mb=1, max_import_mb=2, build_processes=0) as server:
        assert send(server, "desk", iter([rows]))["result"]["added"] == 30
        for content in (rows * 2, iter([rows, rows])):
            response = server.http.post("/v1/collections/desk/imports", content=content)
            assert (response.status_code, response.json()["code"]) == (413, "too_large")
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            client.sendall(
                b"POST /v1/collections/desk/imports HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nid"
            )
            eventually(lambda: leftovers(sqlite_site))
        eventually(lambda: not leftovers(sqlite_site))
        assert '"level":"error"' not in server.log()
