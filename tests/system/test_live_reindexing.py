import re

import pytest

from tests.harness.machine import eventually
from tests.harness.tickets import tickets
from tests.harness.traffic import DESK, traffic


@pytest.fixture
def busy(site):
    site.add(tickets())
    site.build()
    with site.serve("--workers", 2, rebuild_after=0) as server:
        yield server


def test_five_rebuilds_and_a_rollback_under_load_fail_and_lose_nothing(busy):
    site, built = busy.site, []

    def over_http():
        return busy.wait_for_job(busy.http.post(f"{DESK}/builds").json()["id"])["build"]

    with traffic(busy, pause=0.1) as (writers, wait_for_steps):
        for rebuild in (
            site.build,
            over_http,
            site.build,
            lambda: site.json("index", "--retrain")["build"]["id"],
            site.build,
        ):
            wait_for_steps()
            built.append(rebuild())
        wait_for_steps()
        assert (
            site.json("rollback")["id"]
            == busy.http.post(f"{DESK}/similar", json={"id": "T-1"}).json()["build"]
            == built[3]
        )
        wait_for_steps()

    stored = {id_: document["text"] for id_, document in site.stored().items()}
    assert stored == {ticket["id"]: ticket["text"] for ticket in tickets()} | writers[0].stored | writers[1].stored
    assert all(writer.builds >= set(built) for writer in writers)
    eventually(lambda: site.build_folders() == sorted(built[2:]))

    # Each worker's requests are in the one scrape, and none of them failed.
    counted = re.findall(
        r'nearkin_requests_total{.*route="/v1/[^"]*similar",status="(\d+)"} (\S+)', busy.http.get("/metrics").text
    )
    logged = busy.log().count('/similar"')
    assert [(status, float(count)) for status, count in counted] == [("200", logged)]


def test_a_backup_under_load_restores_and_gives_the_same_answers(busy, open_site, backend):
    site, backup = busy.site, busy.site.folder / "backup.tar"
    queries = [
        {"text": "printer toner"},
        {"id": "T-2", "explain": True},
        {"text": "vpn", "filter": {"queue": "network"}},
    ]

    def answers(server):
        hits = (server.http.post(f"{DESK}/similar", json=query).json() for query in queries)
        return [
            (each["build"], each["cluster"], [hit for hit in each["hits"] if hit["id"][:2] == "T-"][:3])
            for each in hits
        ]

    with traffic(busy) as (writers, wait_for_steps):
        wait_for_steps()
        site.delete(["T-1"])
        site.run("backup", backup)
        wait_for_steps()
    with open_site(backend) as restored:
        restored.run("restore", backup)
        saved = restored.stored()
        assert "T-1" not in saved and restored.collection().documents == len(saved)
        with restored.serve("--workers", 2) as server:
            # The original key is in the backup too.
            server.http.headers["Authorization"] = f"Bearer {busy.key}"
            assert answers(server) == answers(busy)
            for writer in writers:
                writer.stored = {id_: each["text"] for id_, each in saved.items() if id_.startswith(writer.name)}
                writer.check(server.http)
