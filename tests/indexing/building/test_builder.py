import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from nearkin_engine.building import qdrant_indexer
from nearkin_engine.building.builder import STAGES, build
from nearkin_engine.builds.build import Build
from nearkin_engine.corpus.memory import MemoryCorpus
from nearkin_engine.errors import DamagedBuildError, EmptyCorpusError, InvalidOptionError, RejectedBuildError
from nearkin_engine.options import BuildOptions
from nearkin_engine.qdrant.connection import reaching
from nearkin_engine.qdrant.segment import QdrantSegment
from nearkin_engine.records import Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
from tests.indexing.corpora import numbered, topical

RECORDS = topical(300)


@pytest.fixture(scope="module")
def first(build_with):
    return build_with(RECORDS, language="en")


def hits(built, text, **query):
    return Searcher(built).search(Query(text=text, **query)).hits


@pytest.mark.parametrize("ann", ["exact", "cells", "hnsw", "ivf", "nmslib"])
@pytest.mark.parametrize("count", [1, 3, 70])
def test_tiny_corpora_answer_sensibly(build_with, count, ann):
    subjects = ["сосна дуб доска бревно", "кирпич цемент стена кран", "монитор мышь диск память"]
    texts = [" ".join(np.roll(subjects[n % 3].split(), n)[:3]) for n in range(count)]
    result = Searcher(build_with(numbered(texts), ann=ann)).search(Query(text="дуб и доски", k=5))
    related = min(5, (count + 2) // 3)
    assert [int(hit.id) % 3 for hit in result.hits[:related]] == [1] * related
    assert result.cluster == result.hits[0].cluster is not None


@pytest.mark.parametrize("texts", [["same text"] * 120, ["?!"] * 4, ["1", "2", "3", "4"], ["a", "", "b", "c"]])
def test_degenerate_corpora_build(build_with, texts):
    built = build_with(numbered(texts), clusters=3)
    expected = [str(n) for n, text in enumerate(texts, 1) if text == texts[0] and text != "?!"]
    assert [hit.id for hit in hits(built, texts[0]) if hit.score > 0.99] == sorted(expected)[:10]


def test_a_book_counts_to_its_last_word(build_with):
    book = " ".join(record.text for record in topical(3400, seed=3)) + " quetzalcoatl"
    built = build_with([*RECORDS, Record("book", 1000, "", book)], language="en")
    assert hits(built, "quetzalcoatl")[0].id == "book"


def test_the_settings_follow_the_length_of_the_texts(build_with):
    short, long = (build_with(topical(120, words=words), language="en").manifest for words in (8, 200))
    assert short.weights["subword"] > 0.3 and long.weights["subword"] == 0
    assert [manifest.training.profiles[0].median_words for manifest in (short, long)] == [8, 200]


def test_the_dense_channel_finds_the_topic_without_a_shared_word(first):
    word = max(set(RECORDS[0].text.split()) - {w for r in RECORDS if r.change % 6 != 1 for w in r.text.split()})
    holders = tuple(record.id for record in RECORDS if word in record.text)
    assert [hit.change % 6 for hit in hits(first, word, exclude_ids=holders)] == [1] * 10


@pytest.mark.parametrize(
    ("option", "rows"),
    [
        ({}, 5),
        ({"merge_numbers": False}, 6),
        ({"stop_words": "drop"}, 4),
        ({"min_df": 3}, 3),
        ({"max_df": 0.9}, 4),
        ({"max_terms": 1}, 2),
        ({"normalizer": "lemma", "unknown_words": "drop"}, 4),
        ({"train_words": True, "window": 2}, 5),
    ],
)
def test_the_papers_options_choose_the_terms_with_dense_vectors(build_with, option, rows):
    texts = ["the cat 1", "the cat 2", "the cat zorblax", "the dog"]
    built = build_with(numbered(texts), language="en", subword_weight=0, vector_size=8, **option)
    assert built.model.encoder.table.shape == (rows, 8)


def test_a_small_change_keeps_the_model_and_the_scores(first, build_with):
    new = Record("new", 1000, "", RECORDS[0].text + " zorblax")
    second = build_with([*RECORDS[5:], new], previous=first, language="en")
    live = Searcher(first)
    live.apply([new])
    gone = tuple(record.id for record in RECORDS[:5])
    assert not second.manifest.retrained and second.manifest.documents == 296
    assert hits(second, RECORDS[0].text) == live.search(Query(text=RECORDS[0].text, exclude_ids=gone)).hits
    assert Searcher(second).search(Query(text="zorblax", explain=True)).unknown_words == []


@pytest.mark.parametrize(
    ("records", "keywords"),
    [(RECORDS[40:], {}), (topical(340), {}), (RECORDS, {"epochs": 5}), (RECORDS, {"retrain": True})],
)
def test_much_change_or_new_options_retrain(first, build_with, records, keywords):
    assert build_with(records, previous=first, language="en", **keywords).manifest.retrained


def test_a_clearly_worse_build_is_rejected_unless_accepted(first, build_with):
    blind = {"language": "en", "dense_weight": 1, "vector_size": 2}
    with pytest.raises(RejectedBuildError, match="clearly worse"):
        build_with(RECORDS, previous=first, **blind)
    assert build_with(RECORDS, previous=first, accept_worse=True, **blind).manifest.weights["dense"] == 1


def test_a_build_that_misses_the_recall_target_is_rejected_and_removed(first, qdrant, tmp_path, monkeypatch):
    """No depth helps an index that loses the best of every answer."""
    search = QdrantSegment.search
    monkeypatch.setattr(QdrantSegment, "search", lambda *arguments: search(*arguments)[1:])
    monkeypatch.setattr(qdrant_indexer, "_MOST_DEPTH", 80)
    options = BuildOptions(language="en", ann="qdrant")
    with pytest.raises(RejectedBuildError, match=r"qdrant index reached a recall of 0\.90"):
        build(MemoryCorpus(RECORDS), tmp_path / "rejected", options, previous=first, engines=qdrant)
    with reaching(qdrant.qdrant) as client:
        assert not client.collection_exists("nearkin-rejected") and not list(tmp_path.iterdir())


def test_a_kept_model_of_format_1_stays_outdated_and_its_rows_stay_the_same(first, build_with):
    old = replace(first, manifest=first.manifest.model_copy(update={"format": 1}))
    kept = build_with(RECORDS, old, keep_model=True, language="en")
    assert (kept.manifest.format, kept.manifest.retrained) == (1, False)
    assert all(map(np.array_equal, kept.segment.rows.fields, first.segment.rows.fields, strict=True))


def test_a_changed_value_in_the_manifest_is_damage(first, tmp_path):
    folder = shutil.copytree(first.folder, tmp_path / "copy")
    manifest = json.loads((folder / "manifest.json").read_text())
    for changed in (manifest | {"change": 299}, {name: manifest[name] for name in manifest.keys() - {"checksum"}}):
        (folder / "manifest.json").write_text(json.dumps(changed))
        with pytest.raises(DamagedBuildError, match=r"manifest\.json does not match its checksum"):
            Build.open(folder)


@pytest.mark.parametrize("module", ["ann.nmslib_index", "building.dask_cluster"])
def test_importing_a_module_leaves_logging_warnings_and_the_environment_alone(module):
    script = f"""
import logging, os, sys, warnings, numba, pydantic
def state():
    loggers = [logging.root, *map(logging.getLogger, ("nmslib", "distributed", "tornado"))]
    return [(each.level, list(each.handlers)) for each in loggers], list(warnings.filters), dict(os.environ)
before = state()
import nearkin_engine.{module}
assert state() == before
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""


def test_impossible_builds_name_their_cause(build_with):
    with pytest.raises(EmptyCorpusError):
        build_with([])
    with pytest.raises(InvalidOptionError, match="--encoder"):
        build_with(RECORDS, language="en", pretrained_weight=0.5)


@pytest.mark.parametrize("stage", STAGES)
def test_an_interrupted_build_leaves_nothing(tmp_path, stage):
    def interrupt(now, _):
        if now == stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(MemoryCorpus(RECORDS[:30]), tmp_path / "build", BuildOptions(language="en"), progress=interrupt)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["manifest.json", "model.json", "model.arrays", "rows.arrays"])
def test_damage_is_found_on_opening(build_with, name):
    folder = build_with(RECORDS[:30], language="en").folder
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    (folder / name).write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    with pytest.raises(DamagedBuildError, match=name):
        Build.open(folder)


def test_another_process_gives_the_same_answer_without_gensim(first):
    script = (
        "import json, sys, pathlib; from nearkin_engine.builds.build import Build;"
        "from nearkin_engine.results import Query;"
        "from nearkin_engine.search.searcher import Searcher;"
        "hits = Searcher(Build.open(pathlib.Path(sys.argv[1]))).search(Query(text=sys.argv[2])).hits;"
        "print(json.dumps([[[h.id, h.score] for h in hits], 'gensim' in sys.modules]))"
    )
    text = RECORDS[0].text + " novelty"
    output = subprocess.check_output([sys.executable, "-c", script, first.folder, text])
    assert json.loads(output) == [[[hit.id, hit.score] for hit in hits(first, text)], False]
