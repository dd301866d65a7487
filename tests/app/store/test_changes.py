from concurrent.futures import ThreadPoolExecutor

from nearkin.store import collections
from nearkin.store.corpus import StoredCorpus, changes_after
from nearkin_engine.records import Deletion
from tests.harness.tickets import tickets


def changes(site, after=0):
    collection = site.collection()
    found = changes_after(site.database, collection.id, after, collection.zone, 10_000)
    return [(change.change, change.id, isinstance(change, Deletion)) for change in found]


def test_only_the_last_change_of_each_document_stands(site):
    site.add([{"id": id_, "text": "first"} for id_ in "abc"])
    site.add([{"id": "a", "text": "second"}, {"id": "c", "text": "first"}])
    site.delete(["b", "never"])
    assert changes(site) == [(3, "c", False), (4, "a", False), (5, "b", True)]
    site.add([{"id": "b", "text": "back"}])
    assert changes(site, 4) == [(6, "b", False)]
    assert (site.collection().change, site.collection().documents) == (6, 3)


def test_concurrent_writers_create_one_collection_and_leave_no_gap(site):
    assert collections.every(site.database) == []
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: site.add([{"id": number, "text": "word"}]), range(60)))
    assert [change for change, *_ in changes(site)] == list(range(1, 61))


def test_a_corpus_leaves_out_what_changes_after_it_was_taken(site):
    site.add(tickets(4))
    corpus = StoredCorpus(site.database, site.collection())
    site.add([{"id": "new", "text": "later"}])
    numbers = corpus.numbers()
    site.add([{"id": "T-1", "text": "replaced"}])
    site.delete(["T-2"])
    assert numbers.tolist() == [1, 2, 3, 4]
    assert [record.id for record in corpus.read(numbers)] == ["T-0", "T-3"]


def test_a_removed_collection_leaves_no_rows_and_its_id_is_not_reused(site):
    site.add(tickets(5))
    site.add(tickets(2), "other")
    site.delete(["T-0"], "other")
    removed = site.collection("other")
    collections.remove(site.database, removed)
    for table in ("documents", "tombstones", "metadata_keys"):
        assert site.database.rows(f"SELECT 1 FROM {table} WHERE collection_id = ?", (removed.id,)) == []
    site.add([{"text": "again"}], "other")
    assert site.collection("other").id > removed.id
    assert len(site.stored()) == 5


def test_more_ids_than_a_statement_takes(site):
    batch = [{"id": number, "text": "word"} for number in range(1_200)]
    assert site.add(batch)["added"] == site.add(batch)["unchanged"] == 1_200
    assert len(site.delete([str(number) for number in range(1_200)])) == 1_200
