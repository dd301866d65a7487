import math

from nearkin.operations import map as maps
from tests.harness.tickets import SUBJECTS, tickets


def nearest(point, points):
    others = (other for other in points if other["id"] != point["id"])
    return min(others, key=lambda other: math.dist((point["x"], point["y"]), (other["x"], other["y"])))


def test_documents_lie_among_their_own_cluster(server):
    drawn = server.http.get("/v1/collections/desk/map").json()
    assert drawn["documents"] == 60
    assert {point["id"]: point["title"] for point in drawn["points"]} == {t["id"]: t["title"] for t in tickets()}
    for point in drawn["points"]:
        assert 0 <= point["x"] <= 1 and 0 <= point["y"] <= 1
        assert nearest(point, drawn["points"])["cluster"] == point["cluster"]


def test_the_map_follows_writes_and_the_rest_stays_put(server, desk):
    before = {point["id"]: point for point in server.http.get(f"{desk}/map").json()["points"]}
    server.http.delete(f"{desk}/documents/T-0")
    server.http.post(f"{desk}/documents", json=[{"id": id, "text": SUBJECTS["billing"]} for id in ("T-1", "new")])
    after = {point["id"]: point for point in server.http.get(f"{desk}/map").json()["points"]}
    placed = server.http.post(f"{desk}/map/places", json={"ids": ["new", "T-0", "T-1", "new", "T-5"]}).json()
    assert placed["points"] == [after["new"], after["T-1"], before["T-5"]]
    for point in (after.pop("new"), after.pop("T-1")):
        assert point["title"] == SUBJECTS["billing"]
        assert nearest(point, after.values())["cluster"] == point["cluster"] == before["T-3"]["cluster"]
    assert after == {id: point for id, point in before.items() if id not in ("T-0", "T-1")}


def test_another_process_draws_the_same_map(shared_server):
    from threadpoolctl import threadpool_limits

    import nearkin_engine.analytics.map  # noqa: F401  (the limit reaches only the libraries that are loaded)

    server = shared_server()
    with threadpool_limits(1):
        own = maps.overview(server.site.searchers.current(server.site.collection()))
    assert own == server.http.get("/v1/collections/desk/map").json()


def test_there_are_no_points_before_a_build_and_tiny_builds_have_theirs(shared_server, name):
    server = shared_server()
    server.site.add(tickets(1), name)
    assert server.http.get(f"/v1/collections/{name}/map").json() == {"build": None, "documents": 1, "points": []}
    for count in (1, 2, 3):
        server.site.add(tickets(count), name)
        server.site.build(name)
        assert len(server.http.get(f"/v1/collections/{name}/map").json()["points"]) == count
