"""Two replicas and a worker, each with a data folder of its own, on one PostgreSQL and one S3 server."""

import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace

import httpx
import pytest

from nearkin.builds import activation
from nearkin.builds.remote import BuildStore
from nearkin_engine.errors import UnavailableError
from tests.harness.machine import eventually
from tests.harness.postgres import own_postgres
from tests.harness.s3 import own_s3
from tests.harness.site import NEARKIN, Site, ids
from tests.harness.tickets import tickets
from tests.harness.traffic import DESK, Writer, traffic

PREFIX = "some/prefix"


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """`machine()` gives a site with an empty disk. `admin` is one, on which the tests build in this process."""
    with ExitStack() as stack:
        s3 = stack.enter_context(own_s3(tmp_path_factory.mktemp("s3")))
        postgres = stack.enter_context(own_postgres())

        def machine():
            settings = {"build_processes": 0, "rebuild_after": 0, "keep_builds": 2, **s3.settings(PREFIX)}
            return stack.enter_context(closing(Site(tmp_path_factory.mktemp("machine"), postgres.url, **settings)))

        admin, builder = machine(), machine()
        admin.add(tickets())
        admin.build()
        replicas = [stack.enter_context(machine().serve()) for _ in range(2)]
        log = stack.enter_context((builder.folder / "log").open("wb"))
        worker = stack.enter_context(subprocess.Popen([*NEARKIN, "worker"], env=builder.environment(), stderr=log))
        stack.callback(worker.terminate)
        yield SimpleNamespace(
            s3=s3, postgres=postgres, machine=machine, admin=admin, builder=builder, replicas=replicas
        )


def similar(server, text="printer toner"):
    return server.http.post(f"{DESK}/similar", json={"text": text}).raise_for_status().json()


def await_build(fleet, build):
    eventually(lambda: all(similar(replica)["build"] == build for replica in fleet.replicas))


def test_a_write_to_one_replica_is_seen_by_the_next_query_on_the_other(fleet):
    writer = Writer("crossing")
    for step in range(30):
        writer.write(fleet.replicas[step % 2].http)
        writer.check(fleet.replicas[1 - step % 2].http)


def test_both_switch_to_a_new_build_and_the_old_one_goes_everywhere(fleet):
    oldest = fleet.admin.collection().build_id
    with traffic(fleet.replicas[0], pause=0.1) as (_, wait_for_steps):
        kept = []
        for _ in range(2):
            await_build(fleet, build := fleet.admin.build())
            kept.append(build)
        wait_for_steps(2)
    assert similar(fleet.replicas[0])["hits"] == similar(fleet.replicas[1])["hits"]
    eventually(lambda: fleet.s3.builds(PREFIX) == sorted(kept))
    eventually(lambda: not any(oldest in replica.site.build_folders() for replica in fleet.replicas))
    fleet.replicas[0].http.post(f"{DESK}/builds/previous/activate").raise_for_status()
    assert [similar(replica)["build"] for replica in fleet.replicas] == [kept[0]] * 2


def test_while_s3_is_away_replicas_serve_their_build_and_then_recover(fleet):
    first, second = fleet.replicas
    await_build(fleet, current := fleet.admin.build())
    newer = fleet.admin.build()
    await_build(fleet, newer)
    first.http.post(f"{DESK}/builds/{current}/activate").raise_for_status()
    await_build(fleet, current)
    # Neither has the newer build on its disk when it is activated again.
    for replica in fleet.replicas:
        shutil.rmtree(replica.site.settings.data_dir / "cache" / newer)
    fleet.s3.stop()
    try:
        activation.activate(fleet.admin.database, fleet.admin.collection(), newer)
        first.http.post(f"{DESK}/documents", json=[{"id": "outage", "text": "zorblax"}]).raise_for_status()
        eventually(lambda: similar(second) and "build_unavailable" in second.log())
        found = similar(second, "zorblax")
        assert (found["build"], ids(found)[0], second.http.get("/readyz").status_code) == (current, "outage", 200)
        with pytest.raises(UnavailableError, match=r"\AThe build store s3://\S+ is not available[^\n]*\Z") as refused:
            fleet.admin.build()
        assert fleet.admin.settings.s3_secret_access_key not in str(refused.value) + second.log()
    finally:
        fleet.s3.start()
    await_build(fleet, newer)
    assert ids(similar(first, "zorblax"))[0] == "outage"
    assert not any(build["damage"] for build in first.http.get(f"{DESK}/builds").json()["builds"])


def test_after_postgresql_restarts_the_replicas_and_the_worker_go_on(fleet):
    first, second = fleet.replicas
    before = fleet.admin.stored()
    fleet.postgres.stop()
    try:
        refused = [replica.http.post(f"{DESK}/similar", json={"text": "vpn"}) for replica in fleet.replicas]
        eventually(lambda: "scheduler_waiting" in (fleet.builder.folder / "log").read_text())
    finally:
        fleet.postgres.start()
    assert [(response.status_code, response.json()["code"]) for response in refused] == [(503, "unavailable")] * 2
    job = second.wait_for_job(first.http.post(f"{DESK}/builds").json()["id"])
    assert job["status"] == "succeeded" and job["id"] in (fleet.builder.folder / "log").read_text()
    await_build(fleet, job["build"])
    assert fleet.admin.stored() == before


def test_a_new_replica_starts_from_an_empty_disk_and_its_death_costs_the_other_no_request(fleet):
    survivor, site, flowing = fleet.replicas[0], fleet.machine(), threading.Event()
    await_build(fleet, fleet.admin.collection().build_id)
    assert not site.settings.data_dir.exists()
    writer = Writer("doomed")

    def load(server):
        with suppress(httpx.TransportError):
            while True:
                writer.write(server.http)
                writer.check(server.http)
                if writer.steps > 5:
                    flowing.set()

    with site.serve() as doomed, ThreadPoolExecutor(1) as pool:
        theirs, ours = similar(doomed), similar(survivor)
        assert (theirs["build"], theirs["hits"]) == (ours["build"], ours["hits"])
        with traffic(survivor, names=("left", "right")) as (_, wait_for_steps):
            loading = pool.submit(load, doomed)
            eventually(lambda: flowing.is_set() or loading.done())
            doomed.kill()
            loading.result()
            wait_for_steps(10)
    stored = {id_: each["text"] for id_, each in site.stored().items() if id_.startswith(writer.name)}
    assert {id_ for id_, _ in stored.items() ^ writer.stored.items()} <= {writer.in_doubt}


def test_wrong_keys_are_named_as_the_cause(fleet, tmp_path):
    wrong = fleet.admin.settings.model_copy(update={"s3_secret_access_key": "wrong"})
    with pytest.raises(UnavailableError, match=r"\A[^\n]*NEARKIN_S3_[^\n]*\Z"):
        BuildStore(wrong).fetch(tmp_path / fleet.admin.collection().build_id)


def test_removing_the_collection_empties_the_store_and_every_cache(fleet):
    sites = [fleet.builder, *(replica.site for replica in fleet.replicas)]
    assert fleet.s3.builds(PREFIX) and any(site.build_folders() for site in sites)
    fleet.replicas[0].http.delete(DESK).raise_for_status()
    eventually(lambda: not fleet.s3.builds(PREFIX) and not any(site.build_folders() for site in sites))
