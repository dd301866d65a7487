"""What is particular to Qdrant. tests/indexing/retrieval/test_search.py holds it to what every segment must do."""

import json
import random
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from nearkin_engine.builds.build import Build
from nearkin_engine.engines import Engines, QdrantServer
from nearkin_engine.errors import DamagedBuildError, InvalidOptionError, UnavailableError
from nearkin_engine.qdrant.connection import drop, reaching
from nearkin_engine.records import Condition, Deletion, Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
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
    assert set(remote.manifest.files) == {"model.arrays", "model.json", "qdrant.json"}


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


def test_shards_replicas_and_indexes_are_asked_for_which_local_mode_ignores(build_with, local):
    with recording_server() as (url, sent), pytest.raises(UnavailableError, match="answered 507"):
        engines = Engines(qdrant=QdrantServer(url, "key", shards=6, replicas=3))
        build_with(RECORDS, local, engines=engines, ann="qdrant", language="en")
    (created,) = [body for step, _, body in sent if not step]
    assert [created[name] for name in ("shard_number", "replication_factor", "write_consistency_factor")] == [6, 3, 3]
    assert {key for _, key, _ in sent} == {"key"}
    (upload,) = [body for step, _, body in sent if step == ["points"]]
    fields = {name for point in upload["points"] for name in point["payload"]} - {"row"}
    assert len(fields) == 4 and fields == {body["field_name"] for step, _, body in sent if step == ["index"]}
