import os
from pathlib import Path

import pytest

from nearkin.jobs.scheduler import is_due
from nearkin.store import jobs
from nearkin.store.collections import Collection
from tests.harness.machine import eventually
from tests.harness.tickets import tickets


@pytest.mark.parametrize(
    ("state", "due"),
    [
        ({"documents": 499, "change": 499}, False),
        ({"documents": 500, "change": 500}, True),
        ({"documents": 50_000, "change": 4_999}, False),
        ({"documents": 50_000, "change": 5_000}, True),
        ({"documents": 600_000, "change": 10_000}, True),
        ({"documents": 0, "change": 1_000}, False),
        ({"documents": 500, "change": 500, "paused": True}, True),
        ({"documents": 500, "change": 500, "retry_at": 101.0}, False),
    ],
)
def test_a_rebuild_is_due_when_changes_pile_up(state, due):
    assert is_due(Collection(1, "desk", **state), 0, False, 10_000, now=100.0) == due


def test_damage_calls_for_a_rebuild_unless_automatic_ones_are_off():
    collection = Collection(1, "desk", change=5, documents=5)
    assert [is_due(collection, 5, True, after, now=0.0) for after in (10_000, 0)] == [True, False]


def test_each_failure_doubles_the_wait(site):
    site.add(tickets(3))
    waits = []
    for _ in range(3):
        job = jobs.enqueue_automatic(site.database, site.collection())
        assert jobs.enqueue_automatic(site.database, site.collection()) is None
        jobs.abandon(site.database, job, "failed", "broken")
        waits.append(round(site.collection().retry_at - jobs.get(site.database, job.id).finished_at))
    assert waits == [60, 120, 240]


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="reads Linux's /proc")
def test_a_server_rebuilds_by_itself_at_low_priority_on_all_cores(sqlite_site):
    def children():
        lists = Path(f"/proc/{server.process.pid}/task").glob("*/children")
        return [int(pid) for path in lists for pid in path.read_text().split()]

    with sqlite_site.serve(rebuild_after=50) as server:
        server.http.post("/v1/collections/desk/documents", json=tickets())
        job = eventually(lambda: server.http.get("/v1/jobs").json()["jobs"])[0]
        server.wait_for_job(job["id"], "running")
        (pid,) = [pid for pid in children() if b"nearkin.jobs" in Path(f"/proc/{pid}/cmdline").read_bytes()]
        assert os.getpriority(os.PRIO_PROCESS, pid) >= 10
        assert (b"OMP_NUM_THREADS" in Path(f"/proc/{pid}/environ").read_bytes()) == ("OMP_NUM_THREADS" in os.environ)
        assert job["automatic"] and server.wait_for_job(job["id"])["status"] == "succeeded"
        assert server.http.get("/v1/collections/desk").json()["pending_changes"] == 0
