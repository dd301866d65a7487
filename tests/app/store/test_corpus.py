import time

from nearkin.store.corpus import StoredCorpus
from tests.harness.tickets import tickets


def test_the_numbers_of_a_large_collection_are_the_same_from_a_file(site):
    site.add(tickets(9), "before")
    site.add(tickets(20))
    site.delete(["T-3", "T-4"])
    corpus = StoredCorpus(site.database, site.collection())
    site.add([{"id": "T-0", "text": "replaced since"}])
    assert corpus.mapped_numbers(page=4).tolist() == corpus.numbers().tolist() == [2, 3, *range(6, 21)]


def test_an_undated_document_keeps_the_time_of_its_first_write(site):
    before = time.time()
    site.add([{"id": "undated", "text": "first"}, {"id": "dated", "text": "first", "date": "2026-03-01"}])
    after = time.time()
    site.add([{"id": "undated", "text": "second"}])
    corpus = StoredCorpus(site.database, site.collection())
    dated, undated = corpus.read(corpus.numbers())
    assert "received" not in dated.fields
    assert before <= undated.fields["received"][0] <= after
