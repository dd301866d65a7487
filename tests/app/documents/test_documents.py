from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from nearkin.documents.document import MAX_TEXT_LENGTH, Document, Stored, normalize_key, to_stored


def stored(**fields):
    return to_stored(Document(**fields), UTC)


def test_a_document_is_settled_into_one_spelling():
    document = stored(id=7, title=" ", text="a\0b", date="2026-03-01 09:30", metadata={"Ticket  Type": [2**70, "x\0"]})
    assert document == Stored("7", None, "ab", None, "2026-03-01T09:30:00Z", {"ticket_type": [str(2**70), "x"]})


def test_a_derived_id_depends_on_the_title_text_and_date_alone():
    first = stored(text="a", date="2026-03-01T09:00Z").id
    assert stored(text="a", date="2026-03-01T11:00+02:00", answer="b", metadata={"c": 1}).id == first
    assert len({first, stored(text="a").id, stored(title="a").id}) == 3


def test_derived_ids_are_the_same_in_every_release():
    assert stored(text="VPN drops").id == "6590e547f8a4dc70085029c4"


def nested(depth):
    return [nested(depth - 1)] if depth else 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": " "}, "needs a text or a title"),
        ({"text": "a\ud800"}, "surrogate"),
        ({"text": "x" * (MAX_TEXT_LENGTH + 1)}, "limit is 10,000,000"),
        ({"text": "a", "id": True}, "string or a number"),
        ({"text": "a", "id": 1e20}, "lost digits"),
        ({"text": "a", "id": " "}, "blank"),
        ({"text": "a", "id": "x" * 513}, "limit is 512"),
        ({"text": "a", "date": "01/02/2026"}, "ISO 8601"),
        ({"text": "a", "metadata": {"a": [float("nan")]}}, "NaN"),
        ({"text": "a", "metadata": {"a": {"\udc00": 1}}}, "surrogate"),
        ({"text": "a", "metadata": {"A b": 1, "a_b": 2}}, "both fold to 'a_b'"),
        ({"text": "a", "metadata": {"a": nested(40)}}, "nested"),
        ({"text": "a", "queue": "x"}, "Extra inputs"),
    ],
)
def test_a_bad_document_is_refused_with_its_cause(fields, cause):
    with pytest.raises(ValidationError) as refusal:
        Document(**fields)
    assert cause in refusal.value.errors()[0]["msg"]


@settings(derandomize=True, max_examples=300)
@given(st.text())
def test_folding_a_key_twice_changes_nothing(key):
    assert normalize_key(normalize_key(key)) == normalize_key(key)
