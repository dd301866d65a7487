"""Measures the served search against the exact ranking."""

import time
from dataclasses import dataclass

from nearkin_engine.building.probes import probes_of
from nearkin_engine.corpus.reading import draw
from nearkin_engine.errors import EmptyCorpusError
from nearkin_engine.records import Corpus
from nearkin_engine.retrieval.exact import exact_hits
from nearkin_engine.retrieval.recall import recall
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.vectors.vectors import Vectors


@dataclass(frozen=True)
class Verification:
    """The times are for one query; the exact ranking shares each pass over the rows among many."""

    recall: float
    queries: int
    k: int
    served_ms: float
    exact_ms: float


def verify(searcher: Searcher, corpus: Corpus, *, queries: int = 200, k: int = 10, seed: int = 0) -> Verification:
    """Asks for the neighbours of random documents, other than those that the build was calibrated on.

    A served hit counts if it is in the exact top k, or ties with the last of them.
    """
    snapshot = searcher.snapshot
    sample = draw(corpus, corpus.numbers(), seed + snapshot.model.analyser.options.seed + 1, queries)
    probes = probes_of(sample, snapshot.model, None, seed)
    if not probes:
        raise EmptyCorpusError("The collection has no documents with words, so there is nothing to verify.")
    snapshot.search(probes[0].vector, k, (), ())
    started = time.perf_counter()
    served = [snapshot.search(probe.vector, k, (), [probe.id]) for probe in probes]
    between = time.perf_counter()
    exact = []
    for start in range(0, len(probes), 200):
        some = probes[start : start + 200]
        exact += exact_hits(snapshot.blocks(), Vectors.join([p.vector for p in some]), k, [{p.id} for p in some])
    ended = time.perf_counter()
    served_ms, exact_ms = (round(seconds * 1000 / len(probes), 3) for seconds in (between - started, ended - between))
    return Verification(round(recall(served, exact), 4), len(probes), k, served_ms, exact_ms)
