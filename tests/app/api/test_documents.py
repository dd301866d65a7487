from urllib.parse import quote

import pytest

from tests.harness.site import ids
from tests.harness.tickets import tickets


@pytest.fixture
def path(name):
    return f"/v1/collections/{name}"


def counts(response):
    assert response.status_code == 200, response.text
    return tuple(response.json()[name] for name in ("added", "updated", "unchanged"))


def test_a_write_counts_what_it_added_updated_and_left(server, path):
    assert counts(server.http.post(f"{path}/documents", json=tickets(3))) == (3, 0, 0)
    again = [*tickets(2), {"id": "T-2", "text": "edited"}, {"id": 7, "title": "new"}]
    assert counts(server.http.post(f"{path}/documents", json=again)) == (1, 1, 2)
    blank = dict.fromkeys(("title", "answer", "date"))
    assert server.http.get(f"{path}/documents/T-2").json() == {"id": "T-2", "text": "edited", "metadata": {}} | blank
    assert server.http.get(f"{path}/documents/7").json()["title"] == "new"


def test_a_document_without_an_id_gets_the_same_one_each_time(server, path):
    first, second = (server.http.post(f"{path}/documents", json=[{"text": "no id"}]) for _ in range(2))
    assert (counts(second), second.json()["ids"]) == ((0, 0, 1), first.json()["ids"])


def test_of_a_repeated_id_the_last_stays(server, path):
    batch = [{"id": "a", "text": "first"}, {"id": "a", "text": "last"}]
    assert counts(server.http.post(f"{path}/documents", json=batch)) == (1, 1, 0)
    assert server.http.get(f"{path}/documents/a").json()["text"] == "last"


def test_one_bad_document_stores_none_and_is_named(server, path):
    response = server.http.post(f"{path}/documents", json=[*tickets(2), {"id": "x", "answer": "only"}])
    assert (response.status_code, response.json()["detail"]) == (
        422,
        "documents[2]: a document needs a text or a title.",
    )
    assert server.http.get(path).status_code == 404


def test_a_new_collection_is_searchable_from_its_first_document(server, path):
    server.http.post(f"{path}/documents", json=[{"id": "a", "text": "the printer jams"}])
    found = server.http.post(f"{path}/similar", json={"text": "printer"}).json()
    assert (ids(found), found["build"], found["cluster"]) == (["a"], None, None)


def test_a_word_that_the_build_never_saw_finds_the_new_ticket(server, desk):
    server.http.post(f"{desk}/documents", json=[{"id": "new", "text": "Zorblax fails with 0x80070005"}])
    assert ids(server.http.post(f"{desk}/similar", json={"text": "zorblax"}).json())[0] == "new"
    assert server.http.get(desk).json()["pending_changes"] == 1


def test_a_patch_merges_and_null_removes(server, path):
    server.http.post(
        f"{path}/documents",
        json=[{"id": "a", "title": "t", "text": "x", "metadata": {"a": {"b": 1, "c": 2}, "Due Date": 1}}],
    )
    patch = '{"answer": "solved", "title": null, "metadata": {"A": {"b": null}, "due date": null, "new": [1]}}'
    headers = {"Content-Type": "application/merge-patch+json"}
    expected = {
        "id": "a",
        "title": None,
        "text": "x",
        "answer": "solved",
        "date": None,
        "metadata": {"a": {"c": 2}, "new": [1]},
    }
    assert server.http.patch(f"{path}/documents/a", content=patch, headers=headers).json() == expected
    for bad in ({"text": None}, {"id": "b"}, {"id": None}, {"date": "soon"}, {"colour": None}, []):
        assert server.http.patch(f"{path}/documents/a", json=bad).status_code == 422
    assert server.http.get(f"{path}/documents/a").json() == expected
    assert server.http.patch(f"{path}/documents/b", json={}).json()["code"] == "document_not_found"


def test_deleting_reports_what_was_missing(server, path):
    server.http.post(f"{path}/documents", json=tickets(3))
    response = server.http.post(f"{path}/documents/delete", json={"ids": ["T-0", "T-0", "T-9", 5]})
    assert response.json() == {"deleted": 1, "missing": 2, "missing_ids": ["T-9", "5"]}
    assert [server.http.delete(f"{path}/documents/T-1").status_code for _ in range(2)] == [204, 404]
    assert server.http.get(path).json()["documents"] == 1


def test_any_id_can_be_reached_and_paged_through(server, path):
    odd = ["a", "a\n", "a/b", "a/", "delete", "100%", "a b?c#d", "Ж", "😀", "B", "x' OR '1'='1"]
    server.http.post(f"{path}/documents", json=[{"id": id_, "text": "x"} for id_ in odd])
    assert [server.http.get(f"{path}/documents/{quote(id_, safe='')}").json()["id"] for id_ in odd] == odd
    assert server.http.get(f"{path}/documents/a%00").status_code == 404
    seen, page = [], {"next_cursor": ""}
    while page["next_cursor"] is not None:
        page = server.http.get(f"{path}/documents", params={"limit": 2, "cursor": page["next_cursor"]}).json()
        seen += [document["id"] for document in page["documents"]]
    assert seen == sorted(odd)
    assert server.http.get(f"{path}/documents", params={"cursor": "ж"}).status_code == 422


def test_a_book_counts_to_its_last_word(server, path):
    book = " ".join(f"слово{'абвгд'[number % 5]}" for number in range(100_000)) + " epilogue"
    assert counts(server.http.post(f"{path}/documents", json=[{"id": "book", "text": book}, *tickets(2)])) == (3, 0, 0)
    found = server.http.post(f"{path}/similar", json={"text": "epilogue"}).json()
    assert ids(found)[0] == "book" and "epilogue" in found["hits"][0]["snippet"]
    assert ids(server.http.post(f"{path}/similar", json={"text": book}).json())[0] == "book"


def test_a_removed_collection_is_gone_and_its_name_starts_afresh(server, desk):
    assert server.http.post(f"{desk}/similar", json={"text": "vpn"}).json()["hits"]
    assert server.http.delete(desk).status_code == 204
    assert server.http.post(f"{desk}/similar", json={"text": "vpn"}).json()["code"] == "collection_not_found"
    server.http.post(f"{desk}/documents", json=[{"id": "only", "text": "vpn"}])
    found = server.http.post(f"{desk}/similar", json={"text": "vpn"}).json()
    assert (ids(found), found["build"]) == (["only"], None)
