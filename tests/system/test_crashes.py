import json
import os
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest

from nearkin.store import jobs
from nearkin_engine.building.builder import STAGES
from tests.harness.crashing import kill_indexer_at
from tests.harness.machine import eventually, require
from tests.harness.postgres import own_postgres
from tests.harness.site import NEARKIN, Site, ids
from tests.harness.tickets import tickets
from tests.harness.traffic import DESK, Writer


def test_killing_the_indexer_at_each_stage_leaves_the_last_build_serving(server, desk, name):
    site, good = server.site, server.site.collection(name).build_id
    for stage in STAGES:
        server.http.post(f"{desk}/documents", json=[{"id": stage, "text": f"written{stage}"}]).raise_for_status()
        kill_indexer_at(site, name, stage)
        job = server.wait_for_job(jobs.recent(site.database, [site.collection(name).id])[0].id)
        assert (job["status"], job["stage"], job["error"]) == ("failed", stage, jobs.DIED)
        found = server.http.post(f"{desk}/similar", json={"text": f"written{stage}"}).json()
        assert (found["build"], ids(found)[0]) == (good, stage)
    assert site.build(name) != good and len(site.stored(name)) == 60 + len(STAGES)
    eventually(lambda: site.build_folders() == sorted(row[0] for row in site.database.rows("SELECT id FROM builds")))
    assert site.database.rows("SELECT id FROM builds WHERE state = 'building'") == []


def test_a_second_run_finishes_an_import_that_was_killed(site):
    path = site.file({"id": number, "text": f"document {number}"} for number in range(30_000))
    site.add([])
    with subprocess.Popen(
        [*NEARKIN, "index", path, "--no-build"], env=site.environment(), stderr=subprocess.DEVNULL
    ) as process:
        eventually(lambda: site.collection().documents)
        process.kill()
    report = site.json("index", path, "--no-build")
    assert report["added"] + report["unchanged"] == site.collection().change == len(site.stored()) == 30_000
    assert list(site.settings.data_dir.glob("scratch/*")) == []


def test_killing_the_server_during_writes_loses_none_that_was_acknowledged(site):
    def write_until_refused(writer):
        with server.client(server.key) as client, suppress(httpx.TransportError):
            while True:
                writer.write(client)

    site.add(tickets())
    good = site.build()
    writers = [Writer(name) for name in ("alpha", "omega", "kappa")]
    with site.serve("--workers", 2, rebuild_after=0) as server, ThreadPoolExecutor(3) as pool:
        running = [pool.submit(write_until_refused, writer) for writer in writers]
        try:
            eventually(lambda: all(writer.steps > 30 for writer in writers) or any(each.done() for each in running))
        finally:
            server.kill()
        for each in running:
            each.result()
    with site.serve(rebuild_after=0) as server:
        stored = site.stored()
        for writer in writers:
            # The one write that got no answer may or may not have happened.
            writer.stored.pop(writer.in_doubt, None)
            if writer.in_doubt in stored:
                writer.stored[writer.in_doubt] = stored[writer.in_doubt]["text"]
            writer.check(server.http)
            assert writer.builds == {good}


def test_a_full_disk_fails_the_build_and_loses_nothing(site):
    private = ["unshare", "--mount", "--map-root-user"]
    require(shutil.which("unshare") and not subprocess.run([*private, "true"]).returncode, "unshare with mounts")
    site.add(tickets())
    good = site.build()
    site.add([{"id": "new", "text": "zorblax"}])
    builds = site.settings.data_dir / "builds"
    shutil.copytree(builds, site.folder / "copy")
    # In a mount namespace of the indexer's own, the builds are on a disk with room for a few more pages only.
    script = """
        mount -t tmpfs tmpfs "$0/data/builds" && cp -r "$0/copy/." "$0/data/builds" &&
        mount -o remount,size=$(($(du -sk "$0/data/builds" | cut -f1) + 16))k "$0/data/builds" &&
        "$@"; status=$?; ls "$0/data/builds"; exit $status
    """
    command = [*private, "sh", "-c", script, site.folder, *NEARKIN, "index", "--retrain"]
    done = subprocess.run(command, env=site.environment(), capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (1, [good]), done.stderr
    job = jobs.recent(site.database, [site.collection().id])[0]
    assert job.status == "failed" and "disk" in job.error and "Traceback" not in done.stderr
    found = site.similar(text="zorblax")
    assert (found["build"], ids(found)[0]) == (good, "new")


def test_while_the_database_is_away_requests_get_503_and_then_recover(tmp_path):
    query = {"text": "zorblax"}
    with own_postgres() as postgres, closing(Site(tmp_path, postgres.url)) as site, site.serve() as server:
        server.http.post(f"{DESK}/documents", json=[{"id": "before", "text": "zorblax"}]).raise_for_status()
        assert ids(server.http.post(f"{DESK}/similar", json=query).json()) == ["before"]
        postgres.stop()
        lost = [{"id": "during", "text": "zorblax"}]
        for response in (
            server.http.post(f"{DESK}/similar", json=query),
            server.http.post(f"{DESK}/documents", json=lost),
            server.http.get("/readyz"),
        ):
            assert (response.status_code, response.json()["code"], response.headers["retry-after"]) == (
                503,
                "unavailable",
                "2",
            )
        assert server.http.get("/healthz").status_code == 200
        assert "not available" in site.run("builds", status=1).stderr
        postgres.start()
        server.http.post(f"{DESK}/documents", json=[{"id": "after", "text": "zorblax"}]).raise_for_status()
        assert ids(server.http.post(f"{DESK}/similar", json=query).json()) == ["after", "before"]


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_lets_a_request_in_hand_finish(sqlite_site, workers):
    def refuses_connections():
        with socket.socket() as probe:
            return probe.connect_ex(address) != 0

    body = json.dumps([{"id": "last", "text": "just in time"}]).encode()
    head = f"POST {DESK}/documents HTTP/1.1\r\nHost: localhost\r\n"
    head += f"Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
    with sqlite_site.serve("--workers", workers, auth=False) as server:
        address = ("127.0.0.1", server.port)
        with socket.create_connection(address) as connection:
            connection.sendall(head.encode())
            assert b" 100 " in connection.recv(1024)
            server.process.terminate()
            eventually(refuses_connections)
            connection.sendall(body)
            assert b" 200 " in connection.recv(1024)
        assert server.process.wait() == 0
    assert list(sqlite_site.stored()) == ["last"]


def test_workers_end_when_their_supervisor_is_killed(sqlite_site):
    def port_is_free():
        with suppress(OSError), socket.create_server(("127.0.0.1", server.port)):
            return True

    with sqlite_site.serve("--workers", 2) as server:
        assert not port_is_free()
        os.kill(server.process.pid, signal.SIGKILL)
        eventually(port_is_free)
