import csv
import io
import json

import numpy as np
import pyarrow.parquet
import pytest

from nearkin.errors import ConflictError
from nearkin.operations import export, related
from nearkin.report import exports
from nearkin_engine.search import snapshot
from tests.harness.tickets import tickets


@pytest.fixture(scope="module")
def built(open_site):
    """Sixty tickets in a build, less one that is deleted, and four written since."""
    with open_site() as site:
        site.add(tickets())
        site.build(clusters=4)
        site.add(tickets(64)[60:])
        site.delete(["T-4"])
        yield site


def live_of(site):
    return site.searchers.current(site.collection())


def written(metadata, suffix, folder, **fields):
    blank = dict.fromkeys(("title", "text", "answer", "date"))
    file = io.BytesIO()
    rows = ({"id": str(n), **blank, **fields, "metadata": each} for n, each in enumerate(metadata))
    exports.write(rows, file, suffix, folder)
    return io.BytesIO(file.getvalue())


def test_an_export_has_the_allowed_documents_with_what_the_index_knows(built):
    rows = list(export.rows(live_of(built), {"queue": ["network", "billing"]}, export.EXTRAS))
    stored = [each for each in built.stored().values() if each["metadata"]["queue"] in ("network", "billing")]
    assert [{key: row[key] for key in stored[0]} for row in rows] == stored and len(rows) == 31
    assert [row["cluster"] for row in rows] == [built.similar(id=row["id"], k=0)["cluster"]["id"] for row in rows]
    queues = np.array([row["metadata"]["queue"] for row in rows])
    vectors = np.array([row["vector"] for row in rows])
    assert (vectors**2).sum(axis=1) == pytest.approx(1, abs=1e-3)
    assert (queues[np.argsort(vectors @ vectors.T)[:, -2]] == queues).all()
    told = {(row["story"], row["metadata"]["queue"]) for row in rows if row["story"]}
    assert len(told) == len(dict(told)) >= 2


def test_related_documents_are_those_that_similar_finds(built):
    rows = list(related.neighbours(live_of(built), 3))
    assert sorted(row["id"] for row in rows) == sorted(built.stored())
    for row in rows:
        hits = built.similar(id=row["id"], k=3)["hits"]
        assert row["hits"] == [{"id": hit["id"], "score": pytest.approx(hit["score"], abs=1e-4)} for hit in hits]


def test_output_that_would_leave_documents_out_is_refused(sqlite_site, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_PENDING", 5)
    sqlite_site.add(tickets(10))
    for operation in (export.rows, related.neighbours):
        with pytest.raises(ConflictError, match="wait for a build"):
            operation(live_of(sqlite_site))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_text_stays_text_in_a_spreadsheet(tmp_path, text):
    file = written([{"=key": text, "number": -2, "plain": 'a=1;"b",\nč'}], ".csv", tmp_path, title=text)
    (row,) = csv.DictReader(io.TextIOWrapper(file, "utf-8-sig", newline=""))
    assert (row["title"], row["'=key"], row["number"], row["plain"]) == (f"'{text}", f"'{text}", "-2", 'a=1;"b",\nč')


def test_each_metadata_key_is_a_column_of_its_own_type(tmp_path):
    metadata = [
        {"count": 2**60, "price": 1, "tags": ["a"], "mixed": 1, "open": True, "title": "x", "huge": 2**63},
        {"count": None, "price": 2.5, "tags": [], "mixed": "one", "nested": {"a": [1]}},
    ]
    assert pyarrow.parquet.read_table(written(metadata, ".parquet", tmp_path, title="own")).to_pydict() == {
        "id": ["0", "1"],
        "title": ["own"] * 2,
        **{name: [None] * 2 for name in ("text", "answer", "date")},
        "count": [2**60, None],
        "price": [1.0, 2.5],
        "tags": [["a"], []],
        "mixed": ["1", "one"],
        "open": [True, None],
        "metadata.title": ["x", None],
        "huge": [str(2**63), None],
        "nested": [None, '{"a":[1]}'],
    }
    assert pyarrow.parquet.read_table(written([], ".parquet", tmp_path)).num_rows == 0


def test_the_commands_write_private_files_by_their_suffix(built, tmp_path):
    built.run("export", "--filter", "queue=billing", "--with", "cluster,vector", "--out", out := tmp_path / "a.parquet")
    table = pyarrow.parquet.read_table(out)
    assert (table.num_rows, table.column_names[-2:], out.stat().st_mode & 0o777) == (16, ["cluster", "vector"], 0o600)
    lines = map(json.loads, built.run("related", "--k", 2, "--filter", "queue=billing").stdout.splitlines())
    assert {hit["id"] for line in lines for hit in line["hits"]} <= set(table["id"].to_pylist())
    assert ".csv or .parquet" in built.run("export", "--out", tmp_path / "a.xlsx", status=2).stderr
    assert "no extra 'topic'" in built.run("export", "--with", "topic", "--out", tmp_path / "b.csv", status=2).stderr
    assert list(tmp_path.iterdir()) == [out]
