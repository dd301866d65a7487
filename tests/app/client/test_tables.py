from datetime import UTC, datetime

import pandas
import polars
import pyarrow
import pytest

import nearkin
from nearkin import limits

COLUMNS = {
    "ID": [1, 2],
    "Text": ["The VPN drops", "Paper jam"],
    "answer": [None, "Open tray 2."],
    "date": [datetime(2026, 3, 1, 9, 30, tzinfo=UTC), None],
    "Sub queue": ["remote", None],
    "tags": [["a", "b"], []],
    "hours": [1.5, float("nan")],
}


@pytest.mark.parametrize(
    "table",
    [pandas.DataFrame, polars.DataFrame, pyarrow.table, lambda columns: pyarrow.table(columns).to_pandas()],
    ids=["pandas", "polars", "arrow", "pandas with arrays"],
)
def test_any_table_gives_the_same_documents(client, name, table):
    desk = client.collection(name)
    desk.add([{"id": 1, "text": "old", "answer": "Kept."}])
    assert desk.add(table(COLUMNS)).ids == ["1", "2"]
    assert [(each.text, each.answer, each.date, each.metadata) for each in desk.documents()] == [
        ("The VPN drops", "Kept.", "2026-03-01T09:30:00Z", {"sub_queue": "remote", "tags": ["a", "b"], "hours": 1.5}),
        ("Paper jam", "Open tray 2.", None, {"tags": []}),
    ]


def test_a_table_with_no_text_is_refused_with_its_columns(client, name):
    with pytest.raises(nearkin.UsageError, match="It has: body, id"):
        client.collection(name).add(pyarrow.table({"id": [1], "body": ["x"]}))


def test_a_bad_document_in_a_later_part_stores_nothing(client, name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENTS", 2)
    monkeypatch.setattr(limits, "MAX_PAGE", 2)
    desk, good = client.collection(name), [{"id": number, "text": "x"} for number in range(5)]
    with pytest.raises(nearkin.UsageError, match=r"documents\[5\]"):
        desk.add([*good, {"id": "blank"}])
    assert desk.add(iter(good)).added == 5
    assert [each.id for each in desk.documents()] == list("01234")


def test_results_become_tables(client, name):
    desk = client.collection(name)
    desk.add(
        [{"id": "a", "text": "vpn drops", "metadata": {"n": 1}}, {"id": "b", "text": "vpn", "metadata": {"n": "x"}}]
    )
    result = desk.similar("vpn drops")
    expected = {"id": ["a", "b"], "score": [hit.score for hit in result.hits], "metadata.n": ["1", "x"]}
    assert result.to_arrow().select(list(expected)).to_pydict() == expected
    assert result.to_pandas()[list(expected)].to_dict("list") == expected
    assert result.to_polars().select(list(expected)).to_dict(as_series=False) == expected
    assert list(desk.similar("zzz").to_pandas()["score"]) == []
    desk.add(desk.export().to_arrow())
    assert desk.get("b").metadata == {"n": "x"}
