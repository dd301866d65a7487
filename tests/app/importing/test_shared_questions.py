"""Rows with no id, the same question and different answers."""

from itertools import permutations

from nearkin.documents.derived_ids import assign
from nearkin.documents.document import derive_id
from tests.harness.importing import imported, patch, table

QUESTION = "How do I pay?"
BASE = derive_id(None, QUESTION, None)
CARD, CASH, BANK = "By card in the app", "In cash at the desk", "With a bank transfer"


def faq(site, *answers, **options):
    return imported(site, table(site, "question,answer", *([QUESTION, answer] for answer in answers)), **options)


def ids(site):
    return {document["answer"]: id_ for id_, document in site.stored().items()}


def test_the_order_of_the_rows_changes_no_id(site):
    assert faq(site, CASH, CARD, BANK) == {"added": 3}
    expected = {CARD: BASE, CASH: f"{BASE}-2", BANK: f"{BASE}-3"}
    for answers in permutations(expected):
        assert faq(site, *answers, sync=True) == {"unchanged": 3}
    assert ids(site) == expected


def test_a_stored_document_keeps_its_id_when_its_question_gains_an_answer(site):
    faq(site, CASH)
    assert faq(site, CARD, CASH) == {"added": 1, "unchanged": 1}
    assert ids(site) == {CASH: BASE, CARD: f"{BASE}-2"}


def test_edited_answers_update_their_own_documents(site):
    faq(site, CARD)
    assert faq(site, CASH) == {"updated": 1}
    faq(site, CASH, CARD)
    assert faq(site, "Also in cash at the desk", "Only by card in the app") == {"updated": 2}
    assert ids(site) == {"Also in cash at the desk": BASE, "Only by card in the app": f"{BASE}-2"}


def test_sync_removes_just_the_answer_that_is_gone(site):
    faq(site, CARD, CASH)
    before = ids(site)
    assert faq(site, CASH, sync=True) == {"unchanged": 1, "deleted": 1}
    assert ids(site) == {CASH: before[CASH]}
    assert faq(site, CASH, CARD) == {"unchanged": 1, "added": 1}
    assert ids(site) == before


def test_writes_over_http_stand_for_each_of_them(site):
    faq(site, CARD, CASH)
    site.delete([BASE])
    patch(site, f"{BASE}-2", answer="Rewritten")
    assert faq(site, "A new way", CASH, CARD) == {"added": 1, "spared": 2, "kept_deleted": 1, "kept_edits": 1}
    assert ids(site) == {"Rewritten": f"{BASE}-2", "A new way": f"{BASE}-3"}


def test_a_post_tells_them_apart_too(site):
    both = site.add([{"text": QUESTION, "answer": CASH}, {"text": QUESTION, "answer": CARD}])
    assert both == {"added": 2, "updated": 0, "unchanged": 0, "ids": [f"{BASE}-2", BASE]}
    assert site.add([{"text": QUESTION, "answer": CASH}])["ids"] == [f"{BASE}-2"]


def test_hundreds_of_answers_to_one_question_can_all_be_edited(sqlite_site):
    assert faq(sqlite_site, *(f"Answer {number}" for number in range(300))) == {"added": 300}
    assert faq(sqlite_site, "Answer 99") == {"unchanged": 1}
    assert faq(sqlite_site, *(f"Edited {number}" for number in range(301))) == {"updated": 300, "added": 1}


def test_new_answers_take_the_slots_in_their_own_order():
    assert assign("q", {"b", "c", "a"}, []) == {"a": "q", "b": "q-2", "c": "q-3"}
