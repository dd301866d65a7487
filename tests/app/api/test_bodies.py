import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearkin import limits
from nearkin.api import bodies
from nearkin.errors import TooLargeError

EMPTY = b",".join([b"{}"] * 400_000)
KEYS = b",".join(b'"%d":0' % number for number in range(400_000))


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("similar", b'{"text":"vpn","exclude_ids":[%s,%s,%s]}' % (EMPTY, EMPTY, EMPTY)),
        ("similar", b'{"text":"vpn","exclude_ids":[%s]}' % EMPTY[:600_002]),
        ("similar", b"{%s}" % KEYS),
        ("similar/batch", b'{"queries":[{"text":"vpn","exclude_ids":[%s]}]}' % EMPTY[:600_002]),
        ("documents/delete", b'{"ids":[%s]}' % EMPTY[:600_002]),
        ("documents", b"[{%s}]" % KEYS),
    ],
    ids=lambda value: value[:12],
)
def test_a_body_of_countless_entries_is_refused_before_it_is_validated(shared_server, route, body):
    response = shared_server().http.post(f"/v1/collections/desk/{route}", content=body)
    assert response.status_code in (413, 422)
    assert "JSON values" in response.text or "entries" in response.text


def test_too_many_values_are_refused_without_being_parsed():
    body = b"[%s]" % b",".join([EMPTY] * 6)
    tracemalloc.start()
    with pytest.raises(TooLargeError):
        bodies.parse(body, holds_documents=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(body)


@settings(derandomize=True, max_examples=60)
@given(st.text('a,[{"\\\n', min_size=20))
def test_punctuation_inside_a_text_is_not_counted_as_values(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "MAX_BODY_VALUES", 4)
        assert bodies.parse(json.dumps([text] * 4).encode(), holds_documents=False) == [text] * 4
        with pytest.raises(TooLargeError):
            bodies.parse(json.dumps([text] * 5).encode(), holds_documents=False)
