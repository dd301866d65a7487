"""Repeats the papers' timings beside nearkin: their ANN experiment, `infer_vector`, and their recipe's build."""

import argparse
import itertools
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import faiss
import nmslib
import numpy as np
import Stemmer
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from sklearn.neighbors import NearestNeighbors

from benchmarks.machine import note, print_table, read_lines, seconds
from nearkin_engine.building.builder import build
from nearkin_engine.builds.build import Build
from nearkin_engine.corpus.memory import MemoryCorpus
from nearkin_engine.model.model import Model
from nearkin_engine.numeric.arrays import Array, Floats, unit_rows
from nearkin_engine.numeric.parallel import cores, map_ahead
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.text.stop_words import STOP_WORDS

Search = Callable[[Floats, int], Array]
"""Gives each query's neighbours, at a depth."""

_K, _TARGET = 10, 0.998
_VECTORS, _QUERIES, _CHECKED = 800_000, 100_000, 10_000
_PART = 3000
_DEPTHS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)


def _faiss_search(index: faiss.Index, setting: str) -> Search:
    def search(queries: Floats, depth: int) -> Array:
        faiss.ParameterSpace().set_index_parameter(index, setting, depth)
        return np.asarray(index.search(queries, _K)[1])

    return search


def ivf(vectors: Floats) -> Search:
    index = faiss.IndexIVFFlat(faiss.IndexFlatIP(vectors.shape[1]), vectors.shape[1], 1024, faiss.METRIC_INNER_PRODUCT)
    index.train(vectors[:: len(vectors) // 50_000])
    index.add(vectors)
    return _faiss_search(index, "nprobe")


def hnsw(vectors: Floats) -> Search:
    index = faiss.IndexHNSWFlat(vectors.shape[1], 16, faiss.METRIC_INNER_PRODUCT)
    index.add(vectors)
    return _faiss_search(index, "efSearch")


def nmslib_hnsw(vectors: Floats) -> Search:
    index = nmslib.init(method="hnsw", space="negdotprod")
    index.addDataPointBatch(vectors)
    index.createIndex({"M": 16, "efConstruction": 40, "indexThreadQty": cores()})

    def search(queries: Floats, depth: int) -> Array:
        index.setQueryTimeParams({"efSearch": max(_K, depth)})
        return np.array([np.resize(rows, _K) for rows, _ in index.knnQueryBatch(queries, _K, cores())])

    return search


def trained(records: list[Record], folder: Path, vector_size: int | None) -> Model:
    build(MemoryCorpus(records), folder, BuildOptions(vector_size=vector_size))
    return Build.open(folder).model


def ann_experiment(corpus: Path, model: Model) -> None:
    """The vectors are those of half articles. scikit-learn's time is linear in the queries, so it runs a tenth."""
    halves = (
        Record("", 0, "", half)
        for document in read_lines(corpus)
        for text in [document["text"]]
        for half in (text[: len(text) // 2], text[len(text) // 2 :])
    )
    batches = (list(itertools.islice(halves, 2000)) for _ in range((_VECTORS + _QUERIES) // 2000))
    points = unit_rows(np.vstack(list(map_ahead(lambda batch: model.encode(batch).rows.vectors.floats(), batches))))
    vectors, queries, checked = points[:_VECTORS], points[_VECTORS:], points[_VECTORS : _VECTORS + _CHECKED]
    started = time.perf_counter()
    truth = NearestNeighbors(n_neighbors=_K, algorithm="brute").fit(vectors).kneighbors(checked, return_distance=False)
    exact = (time.perf_counter() - started) * _QUERIES / _CHECKED
    floor = np.einsum("qd,qd->q", checked, vectors[truth[:, -1]]) - 1e-6

    rows: list[list[object]] = [["scikit-learn", "100%", None, exact, None]]
    for name, make in (("faiss IVF", ivf), ("faiss HNSW", hnsw), ("nmslib HNSW", nmslib_hnsw)):
        note(name)
        started = time.perf_counter()
        search = make(vectors)
        built = time.perf_counter() - started
        for depth in _DEPTHS:
            recall = np.mean(np.einsum("qd,qkd->qk", checked, vectors[search(checked, depth)]) >= floor[:, None])
            if recall >= _TARGET:
                break
        started = time.perf_counter()
        search(queries, depth)
        searched = time.perf_counter() - started
        rows.append([name, f"{recall:.2%}", built, searched, f"1/{exact / (built + searched):.1f}"])
    print_table(["Method", "Recall@10", "Build, s", "Search, s", "Share of scikit-learn's time"], rows)


def recipe(records: list[Record], model: Model) -> None:
    """PV-DBOW with 200 dimensions and 20 epochs on stems, whose time is linear in the documents."""
    stemmer, stop_words = Stemmer.Stemmer("russian"), set(STOP_WORDS["ru"])

    def tokens(record: Record) -> list[str]:
        words = re.findall(r"\w+", re.sub(r"\d+", "0", f"{record.title} {record.text}".lower()))
        return list(stemmer.stemWords([word for word in words if word not in stop_words]))

    started = time.perf_counter()
    documents = [TaggedDocument(tokens(record), [tag]) for tag, record in enumerate(records[:_PART])]
    theirs = Doc2Vec(documents, dm=0, vector_size=200, epochs=20, min_count=4, max_final_vocab=40_000, workers=cores())
    part = time.perf_counter() - started
    some = records[-200:]
    inferring = seconds(lambda: [theirs.infer_vector(tokens(record)) for record in some]) * 1000 / len(some)
    encoding = seconds(lambda: [model.encode_query((record.title, record.text)) for record in some]) * 1000 / len(some)
    print_table(
        ["", "The papers' recipe", "nearkin", "Ratio"],
        [
            ["Encoding an article, ms", inferring, encoding, f"{inferring / encoding:.0f}×"],
            [f"Training on 600,000, from {_PART:,}, s", part * 600_000 / _PART, None, None],
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with at least 450,000 articles")
    corpus = parser.parse_args().corpus
    records = [Record(d["id"], n, d["title"], d["text"]) for n, d in enumerate(read_lines(corpus, 5000), 1)]
    with tempfile.TemporaryDirectory() as scratch:
        recipe(records, trained(records, Path(scratch, "usual"), None))
        ann_experiment(corpus, trained(records, Path(scratch, "small"), 32))


if __name__ == "__main__":
    main()
