"""What is particular to Qdrant. tests/indexing/retrieval/test_search.py holds it to what every segment must do."""

import json
import random
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from nearkin_engine.building.qdrant_indexer import QdrantIndexer
from nearkin_engine.builds.build import Build
from nearkin_engine.engines import Engines, QdrantServer
from nearkin_engine.errors import DamagedBuildError, InvalidOptionError, UnavailableError
from nearkin_engine.qdrant import filters
from nearkin_engine.qdrant.connection import drop, reaching
from nearkin_engine.qdrant.segment import QdrantSegment
from nearkin_engine.records import Condition, Deletion, Record
from nearkin_engine.results import Query
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.segments.rows import Rows
from tests.harness.edge import MOST_PAYLOAD_INDEXES
from tests.harness.machine import free_port
from tests.indexing.corpora import topical

RECORDS = [*topical(200, words=12), Record("no words / ид", 201, "", "?!", {"number": [-0.5, 1e12 + 739_000]})]


@pytest.fixture(scope="module")
def local(build_with):
    return build_with(RECORDS, ann="exact", language="en")


@pytest.fixture(scope="module")
def remote(build_with, local, qdrant):
    return build_with(RECORDS, local, engines=qdrant, ann="qdrant", language="en")


def collections(engines):
    with reaching(engines.qdrant) as client:
        return {collection.name for collection in client.get_collections().collections}


def test_rows_come_back_bit_for_bit_and_none_stays_in_the_folder(local, remote):
    for id in ("d00007", RECORDS[-1].id):
        ours, theirs = (
            [*rows.vectors, *rows.fields, rows.clusters] for rows in (b.segment.find([id]) for b in (local, remote))
        )
        assert all(map(np.array_equal, ours, theirs, strict=True))
    assert len(remote.segment.find(["absent"])) == 0
    assert set(remote.manifest.files) == set(local.manifest.files) - {"rows.arrays"} | {"qdrant.json"}


def test_random_filters_and_deletions_give_the_local_answers(local, remote):
    rng = random.Random(0)
    searchers = Searcher(local), Searcher(remote)
    for step in range(1, 16):
        low = rng.choice([-np.inf, rng.randrange(200)])
        choices = [
            Condition("number", ranges=((low, rng.choice([np.inf, rng.randrange(200)])),)),
            Condition("tags", words=tuple(rng.sample("abz", 2))),
            Condition(rng.choice(["tags", "never held"]), any_value=True),
            Condition("topic"),
        ]
        conditions = tuple(replace(each, negated=rng.random() < 0.5) for each in rng.sample(choices, step % 3))
        query = Query(text=rng.choice(RECORDS).text, k=100, conditions=conditions, explain=True)
        gone = [Deletion(record.id, 1000 * step + n) for n, record in enumerate(rng.sample(RECORDS, 8))]
        for searcher in searchers:
            searcher.apply(gone)
        ours, theirs = ((each.search(query).hits, each.snapshot.count(conditions)) for each in searchers)
        assert ours == theirs


def with_many_keys(record):
    """Each document has a few of 300 numeric and 300 word fields, and numbers that differ in their last bit."""
    rng = random.Random(record.change)
    fields = {f"n{n}": [float(rng.randrange(9))] for n in rng.sample(range(300), 30)}
    fields |= {f"w{n}": [rng.choice("abc")] for n in rng.sample(range(300), 30)}
    return replace(record, fields=fields | {"large": [2.0**53 - record.change], "zero": [-0.0]})


def test_any_number_of_metadata_keys_is_filtered_exactly_with_few_indexes(build_with, local, qdrant, monkeypatch):
    records = list(map(with_many_keys, RECORDS))
    assert len(filters.PayloadSchema.for_sample(records).indexes()) <= MOST_PAYLOAD_INDEXES
    # Each index takes the engine a good part of a second.
    monkeypatch.setattr(filters, "_MOST_OWN_FIELDS", 4)
    remote = build_with(records, local, engines=qdrant, ann="qdrant", language="en", reuse_rows=False)
    ours = LocalSegment.of(Rows.join(list(remote.segment.blocks(()))), remote.model.encoder.known_features)
    conditions = [Condition("large", ranges=((2**53 - 7,) * 2, (2**53 - 9,) * 2)), Condition("zero", ranges=((0, 0),))]
    conditions.append(Condition("large", ranges=((2**53 - 3, np.inf),)))
    conditions.append(Condition("n1", ranges=((np.nextafter(1, 2).item(), np.nextafter(8, 0).item()),)))
    for n in range(0, 300, 15):
        conditions += [Condition(f"n{n}", ranges=((2, 6), (8, 8))), Condition(f"w{n}", words=("a", "b"))]
        conditions += [Condition(f"n{n}", ranges=((-np.inf, 6),), negated=True), Condition(f"n{n}", any_value=True)]
    counts = [remote.segment.count((condition,)) for condition in conditions]
    assert counts == [ours.count((condition,)) for condition in conditions] and counts[:3] == [2, 201, 3]
    assert min(counts) > 0


def test_a_list_of_values_is_one_condition(remote):
    condition = Condition("tags", words=tuple(map(str, range(500))), ranges=tuple((n, n) for n in range(500)))
    (test,) = remote.segment.layout.filter((condition,)).must[0].should
    assert len(test.match.any) == 1000


def test_a_collection_of_format_1_answers_as_before(local, remote, qdrant, tmp_path):
    """Format 1 has a float field for each column, and no other."""
    rows, name = next(local.segment.blocks(())), tmp_path.name
    columns = set(rows.fields.columns.tolist())
    layout = {"widths": remote.segment.layout.widths, "columns": sorted(columns), "depth": 160}
    (tmp_path / "qdrant.json").write_text(json.dumps(layout))
    old = QdrantSegment.load(tmp_path, qdrant.qdrant, local.model.encoder.known_features)
    with QdrantIndexer(qdrant.qdrant, name) as indexer:
        indexer._layout = old.layout
        indexer._store(rows)
        query = local.model.encode_query(("", RECORDS[0].text))[1]
        for condition in (
            Condition("tags", words=("a", "z")),
            Condition("number", ranges=((7, 7), (100, 120))),
            Condition("tags", any_value=True, negated=True),
            Condition("never held", words=("a",), negated=True),
        ):
            assert "values" not in old.layout.filter((condition,)).model_dump_json(exclude_none=True)
            assert old.search(query, 10, (condition,), ()) == local.segment.search(query, 10, (condition,), ()) != []


def test_loading_a_build_makes_no_exact_count(remote, qdrant, monkeypatch):
    with reaching(qdrant.qdrant) as client:
        monkeypatch.setattr(client, "count", None)
    assert Build.open(remote.folder, qdrant).segment.layout == remote.segment.layout
    assert not remote.segment.is_whole(2 * len(RECORDS))


def test_hits_are_found_behind_many_hidden_documents(local, remote):
    query = Query(text=RECORDS[0].text)
    nearest = Searcher(local).search(replace(query, k=130)).hits
    searcher = Searcher(remote)
    searcher.apply([Deletion(hit.id, change) for change, hit in enumerate(nearest[:120], 1000)])
    assert len(nearest) == 130 and searcher.search(query).hits == nearest[120:]


def test_a_collection_can_return_to_a_local_index(build_with, local, remote):
    again = build_with(RECORDS, remote, ann="exact", language="en")
    query = Query(text=RECORDS[3].text)
    assert not again.manifest.retrained and Searcher(again).search(query).hits == Searcher(local).search(query).hits


def test_a_cancelled_build_leaves_no_collection(build_with, local, qdrant):
    def cancel(stage, _):
        if stage == "index":
            assert collections(qdrant) > before
            raise KeyboardInterrupt

    before = collections(qdrant)
    with pytest.raises(KeyboardInterrupt):
        build_with(RECORDS, local, engines=qdrant, progress=cancel, ann="qdrant", language="en")
    assert collections(qdrant) == before


def test_a_lost_collection_is_damage_and_a_lost_server_is_not(build_with, qdrant):
    folder = build_with(RECORDS[:12], engines=qdrant, ann="qdrant").folder
    away = Engines(qdrant=replace(qdrant.qdrant, url=f"http://127.0.0.1:{free_port()}"))
    for engines in (away, Engines()):
        with pytest.raises(UnavailableError, match=r"\A[^\n]*NEARKIN_QDRANT_URL[^\n]*\Z"):
            Build.open(folder, engines)
    drop(qdrant.qdrant, folder.name)
    with pytest.raises(DamagedBuildError, match="Qdrant collection is missing"):
        Build.open(folder, qdrant)


def test_with_no_server_named_nothing_is_built(build_with):
    with pytest.raises(InvalidOptionError, match="set NEARKIN_QDRANT_URL"):
        build_with(RECORDS, ann="qdrant")


@contextmanager
def recording_server():
    """Notes what the real client sends, agrees to the collection and its indexes, and refuses the points."""
    sent = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            step = self.path.partition("?")[0].split("/")[3:]
            sent.append((step, self.headers["api-key"], json.loads(body or "null")))
            results = {"exists": {"exists": False}, "index": {"status": "completed"}}
            self.send_response(507 if step == ["points"] else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"result": results.get("".join(step), True)}).encode())

        do_GET = do_PUT = answer

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", sent
        finally:
            server.shutdown()


def test_shards_replicas_and_indexes_are_asked_of_a_server(build_with, local):
    with recording_server() as (url, sent), pytest.raises(UnavailableError, match="answered 507"):
        engines = Engines(qdrant=QdrantServer(url, "key", shards=6, replicas=3))
        build_with(RECORDS, local, engines=engines, ann="qdrant", language="en")
    (created,) = [body for step, _, body in sent if not step]
    assert [created[name] for name in ("shard_number", "replication_factor", "write_consistency_factor")] == [6, 3, 3]
    assert {key for _, key, _ in sent} == {"key"}
    (upload,) = [body for step, _, body in sent if step == ["points"]]
    fields = {name for point in upload["points"] for name in point["payload"]} - {"row"}
    indexed = {body["field_name"] for step, _, body in sent if step == ["index"]}
    assert len(fields) == 4 and indexed == fields - {"numbers"} | {"numbers[].column", "numbers[].key"}
    assert not any(flag in json.dumps(sent) for flag in ("on_disk", "always_ram")), "deprecated"
