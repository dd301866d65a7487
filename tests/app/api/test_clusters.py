from tests.harness.tickets import SUBJECTS


def test_clusters_follow_the_subjects(server):
    clusters = server.http.get("/v1/collections/desk/clusters").json()["clusters"]
    assert [cluster["size"] for cluster in clusters] == [15] * 4
    for cluster in clusters:
        detail = server.http.get(f"/v1/collections/desk/clusters/{cluster['id']}").json()
        (queue,) = {document["metadata"]["queue"] for document in detail["documents"]}
        assert cluster["keywords"][0] in SUBJECTS[queue]
    assert server.http.get(f"/v1/collections/desk/clusters/{10**30}").json()["code"] == "cluster_not_found"


def test_a_deleted_document_is_no_example_of_its_cluster(server, desk):
    typical = server.http.get(f"{desk}/clusters/1").json()["documents"][0]["id"]
    server.http.delete(f"{desk}/documents/{typical}")
    after = server.http.get(f"{desk}/clusters/1").json()
    assert after["size"] == 14 and typical not in [document["id"] for document in after["documents"]]


def test_a_name_lasts_through_retraining_until_it_is_removed(server, desk, name):
    def cluster():
        return server.http.post(f"{desk}/similar", json={"text": "printer toner"}).json()["cluster"]

    path = f"{desk}/clusters/{cluster()['id']}"
    assert server.http.patch(path, json={"label": "Print room"}).json()["label"] == cluster()["label"] == "Print room"
    server.site.build(name, retrain=True, seed=1)
    assert cluster()["label"] == "Print room"
    assert server.http.patch(path, json={"label": " "}).status_code == 422
    assert server.http.patch(path, json={"label": None}).json()["label"] == cluster()["label"] != "Print room"
