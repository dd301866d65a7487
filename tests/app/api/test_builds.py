import pytest

from nearkin.store import jobs
from tests.harness.site import ids
from tests.harness.tickets import tickets


def test_a_job_builds_in_a_process_of_its_own_and_activates(server, name):
    path = f"/v1/collections/{name}"
    server.http.post(f"{path}/documents", json=tickets())
    response = server.http.post(f"{path}/builds", json={"clusters": 3})
    assert (response.status_code, response.json()["status"]) == (202, "queued")
    job = server.wait_for_job(response.json()["id"])
    assert (job["status"], job["progress"], job["error"]) == ("succeeded", 1, None)
    assert server.http.post(f"{path}/similar", json={"text": "vpn"}).json()["build"] == job["build"]
    (build,) = server.http.get(f"{path}/builds").json()["builds"]
    assert (build["active"], build["documents"], build["clusters"], build["options"]) == (True, 60, 3, {"clusters": 3})
    assert server.http.post(f"/v1/jobs/{job['id']}/cancel").json()["status"] == "succeeded"


def test_a_job_waits_for_the_one_before_and_can_be_cancelled(server, desk, name):
    with jobs.owned(server.site.database, server.site.collection(name).id, {}) as first:
        second = server.http.post(f"{desk}/builds").json()
        assert server.http.post(f"/v1/jobs/{second['id']}/cancel").json()["status"] == "cancelled"
    # The first was never run, and its lock is free: that is what a dead process leaves.
    assert server.wait_for_job(first.id)["error"] == jobs.DIED
    assert len(server.http.get(f"{desk}/builds").json()["builds"]) == 1


def test_a_rollback_restores_a_build_and_its_options_but_no_documents(server, desk, name):
    first = server.http.get(desk).json()["build"]
    server.http.delete(f"{desk}/documents/T-0")
    server.http.post(f"{desk}/documents", json=[{"id": "new", "text": "vpn ref0x"}])
    second = server.site.build(name, clusters=2)
    assert server.http.post(f"{desk}/builds/{first}/activate").json()["active"]
    found = server.http.post(f"{desk}/similar", json={"text": "ref0x", "k": 100}).json()
    assert (found["build"], ids(found)[0], "T-0" in ids(found)) == (first, "new", False)
    state = server.http.get(desk).json()
    assert (state["options"], state["paused"]) == ({"clusters": 4}, True)
    assert server.http.post(f"{desk}/builds/previous/activate").json()["code"] == "no_earlier_build"
    assert server.http.post(f"{desk}/builds/latest/activate").json()["id"] == second
    assert not server.http.get(desk).json()["paused"]


def test_another_collections_build_cannot_be_activated(server, desk):
    foreign = server.site.collection().build_id
    assert server.http.post(f"{desk}/builds/{foreign}/activate").json()["code"] == "build_not_found"


@pytest.mark.parametrize("body", [{"encoder": "/some/model"}, {"mystem_binary": "/some/program"}, {"clusters": 0}])
def test_a_request_cannot_name_a_program_or_a_model_or_a_bad_value(shared_server, body):
    assert shared_server().http.post("/v1/collections/desk/builds", json=body).status_code == 422


def test_an_empty_collection_cannot_be_built(server, name):
    server.site.add([], name)
    assert server.http.post(f"/v1/collections/{name}/builds").json()["code"] == "empty_collection"
