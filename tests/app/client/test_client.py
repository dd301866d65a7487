import re
import subprocess
import sys
import threading
from datetime import UTC, date, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import nearkin
from nearkin.client import collection as methods
from nearkin.client.embedded import OPERATIONS
from nearkin.schemas.events import StoriesRequest
from nearkin.schemas.similar import SimilarRequest
from tests.harness.machine import free_port
from tests.harness.manual import DOCS, blocks
from tests.harness.tickets import tickets


def test_importing_the_package_loads_nothing_else():
    script = "import sys; before = set(sys.modules); import nearkin; print(*set(sys.modules) - before)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names] == ["nearkin"]


def test_a_client_of_a_server_loads_no_engine_or_database():
    script = "import sys, nearkin; nearkin.connect('http://127.0.0.1:1').collection(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "numba", "sqlalchemy", "fastapi"} & set(loaded)


def test_every_route_is_an_operation_of_the_client(shared_server):
    paths = shared_server().http.get("/openapi.json").json()["paths"]
    routes = {
        f"{method.upper()} {re.sub(r'{\w+}', '{id}', path.replace('/v1/collections/{collection}', 'C'))}"
        for path, item in paths.items()
        for method in item
        if path.startswith("/v1")
    }
    assert routes - {"DELETE C/documents/{id}"} == OPERATIONS.keys()


def test_the_typed_keywords_are_the_requests_fields():
    assert {"text", *methods.SimilarOptions.__annotations__} == SimilarRequest.model_fields.keys()
    assert methods.StoryOptions.__annotations__.keys() == StoriesRequest.model_fields.keys()


def test_every_method_is_in_the_manual_and_its_examples_run(tmp_path):
    manual = (DOCS / "python.md").read_text(encoding="utf-8")
    public = [name for kind in (nearkin.Client, nearkin.Collection) for name in vars(kind) if not name.startswith("_")]
    assert [name for name in public if f"{name}(" not in manual] == []
    script = "\n".join(blocks("python.md", "python"))
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.startswith("T-1 ") and re.search(r"T-3 .* network", printed)


@pytest.mark.parametrize(
    ("ask", "method", "route", "body"),
    [
        (
            lambda c: c.similar("paper jam", k=3, explain=True),
            "POST",
            "similar",
            {"text": "paper jam", "k": 3, "explain": True},
        ),
        (lambda c: c.similar(id="T-2", predict=["queue"]), "POST", "similar", {"id": "T-2", "predict": ["queue"]}),
        (lambda c: c.get("T-1"), "GET", "documents/T-1", None),
        (lambda c: c.clusters(), "GET", "clusters", None),
        (lambda c: c.cluster(1), "GET", "clusters/1", None),
        (lambda c: c.values("queue", prefix="n"), "GET", "values?key=queue&prefix=n", None),
        (lambda c: c.topics(clusters=2), "POST", "topics", {"clusters": 2}),
        (lambda c: c.stories(since=date(2020, 1, 1)), "POST", "stories", {"since": "2020-01-01"}),
        (lambda c: c.incidents(datetime(2026, 1, 20, tzinfo=UTC)), "GET", "incidents?at=2026-01-20T00:00:00Z", None),
        (lambda c: c.duplicates(limit=5), "POST", "duplicates", {"limit": 5}),
        (lambda c: c.places(["T-1"]), "POST", "map/places", {"ids": ["T-1"]}),
    ],
)
def test_a_result_is_what_the_route_answers(client, shared_server, ask, method, route, body):
    answered = (
        shared_server().http.request(method, f"/v1/collections/desk/{route}", json=body).raise_for_status().json()
    )
    result = ask(client.collection("desk"))
    assert result.model_dump(exclude={"took_ms"}) == type(result)(**answered).model_dump(exclude={"took_ms"})


def test_groups_and_filters_give_their_members(client):
    desk = client.collection("desk")
    cluster, topic, story = desk.clusters().clusters[0], desk.topics().topics[0], desk.stories().stories[0]
    assert len(list(desk.documents({"cluster": cluster.id}))) == cluster.size
    assert {each.id for each in desk.topic_members(topic.rank)} == set(topic.ids)
    assert [each.id for each in desk.story_members(story.id)] == story.ids


def test_a_collection_goes_through_its_life(client, name, tmp_path):
    desk, odd = client.collection(name), ["..", "a/b?c#d\n", "100%25"]
    assert desk.add([*tickets(20), *({"id": id_, "text": "odd"} for id_ in odd)]).added == 23
    assert [desk.get(id_).id for id_ in odd] == odd
    assert desk.update("T-1", answer="Reboot.", metadata={"queue": None}).answer == "Reboot."
    assert "queue" not in desk.get("T-1").metadata
    assert desk.delete([*odd, "none"]).missing_ids == ["none"]
    (tmp_path / "more.csv").write_text("key;Subject\n7;Zorblax stalls\n")
    assert desk.import_file(tmp_path / "more.csv", id_field="key").added == 1
    first, second = desk.build(clusters=2), desk.build()
    assert [build.id for build in desk.builds()] == [second.build, first.build]
    assert desk.rollback().id == first.build == desk.info().build
    assert client.job(first.id) in client.jobs(name) and client.cancel(first.id).status == "succeeded"
    assert desk.rename_cluster(desk.clusters().clusters[0].id, "Mine").label == "Mine"
    found, failed = desk.similar_batch(["zorblax", {"id": "none"}], k=1)
    assert ([hit.id for hit in found.hits], failed.error.code) == (["7"], "document_not_found")
    desk.remove()
    assert name not in [each.name for each in client.collections()]


@pytest.mark.parametrize(
    ("ask", "kind", "code"),
    [
        (lambda client: client.collection("none").similar("x"), "NotFoundError", "collection_not_found"),
        (lambda client: client.collection("desk").get("none"), "NotFoundError", "document_not_found"),
        (lambda client: client.collection("desk").similar("x", kk=1), "UsageError", "invalid_request"),
        (lambda client: client.collection("desk").similar("x", filter={"no": 1}), "UsageError", "unknown_filter_key"),
        (lambda client: client.collection("desk").add([{"id": "a"}]), "UsageError", "invalid_request"),
        (lambda client: client.collection("desk").add([{"text": object()}]), "UsageError", "invalid_request"),
        (lambda client: client.collection("desk").add({"text": "a"}), "UsageError", "invalid_request"),
        (lambda client: client.collection("desk").rollback(), "ConflictError", "no_earlier_build"),
        (lambda client: client.collection("../jobs"), "UsageError", "invalid_request"),
    ],
)
def test_both_clients_raise_the_same_error(client, ask, kind, code):
    with pytest.raises(nearkin.NearkinError) as caught:
        ask(client)
    assert (type(caught.value), caught.value.code) == (getattr(nearkin, kind), code)


def test_a_wrong_key_or_address_is_an_error_of_the_family(shared_server):
    with pytest.raises(nearkin.UnauthorizedError):
        nearkin.connect(shared_server().url, "wrong").collections()
    with pytest.raises(nearkin.UnavailableError):
        nearkin.connect(f"http://127.0.0.1:{free_port()}", retries=0).collections()


def test_a_request_that_gets_503_is_repeated_until_the_retries_run_out():
    bodies = []

    class Busy(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            done = len(bodies) == 5
            self.send_response(200 if done else 503)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(
                b'{"deleted": 1, "missing": 0, "missing_ids": []}' if done else b'{"code": "overloaded", "detail": "."}'
            )

    with HTTPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        desk = nearkin.connect(f"http://127.0.0.1:{server.server_port}", retries=2).collection()
        with pytest.raises(nearkin.UnavailableError) as caught:
            desk.delete("a")
        assert (caught.value.code, len(bodies)) == ("overloaded", 3)
        assert desk.delete("a").deleted == 1 and bodies == [b'{"ids":["a"]}'] * 5
        server.shutdown()
