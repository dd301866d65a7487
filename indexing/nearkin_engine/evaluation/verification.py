"""Measures the served search against the exact ranking."""

import time
from dataclasses import dataclass

import numpy as np

from nearkin_engine.building.probes import Probe, probes_of
from nearkin_engine.corpus.reading import draw
from nearkin_engine.decisions.ranking import TimedRanking, exact_ranking
from nearkin_engine.decisions.scoring import Scoring
from nearkin_engine.decisions.times import moment_of
from nearkin_engine.errors import EmptyCorpusError
from nearkin_engine.records import Corpus
from nearkin_engine.results import Hit, Query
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


def verify(
    searcher: Searcher,
    corpus: Corpus,
    *,
    queries: int = 200,
    k: int = 10,
    seed: int = 0,
    scoring: Scoring | None = None,
) -> Verification:
    """Asks for the neighbours of random documents, other than those that the build was calibrated on.

    A served hit counts if it is in the exact top k, or ties with the last of them. With a `scoring`, both sides rank
    by it, as of each document's date.
    """
    snapshot = searcher.snapshot
    sample = draw(corpus, corpus.numbers(), seed + snapshot.model.analyser.options.seed + 1, queries)
    probes = probes_of(sample, snapshot.model, None, seed)
    if not probes:
        raise EmptyCorpusError("The collection has no documents with words, so there is nothing to verify.")
    moments = {record.id: float(np.nan_to_num(moment_of(record.fields), nan=time.time())) for record in sample}

    def serve(probe: Probe) -> list[Hit]:
        if scoring is None:
            return snapshot.search(probe.vector, k, (), [probe.id])
        return TimedRanking(scoring, moments[probe.id])(snapshot, probe.vector, Query(stored_id=probe.id), k)

    serve(probes[0])
    started = time.perf_counter()
    served = list(map(serve, probes))
    between = time.perf_counter()
    exact = []
    for start in range(0, len(probes), 200):
        some = probes[start : start + 200]
        vectors, excluded = Vectors.join([probe.vector for probe in some]), [{probe.id} for probe in some]
        if scoring is None:
            exact += exact_hits(snapshot.blocks(), vectors, k, excluded)
        else:
            dates = np.array([moments[probe.id] for probe in some])
            exact += exact_ranking(snapshot, scoring, vectors, dates, k, excluded)
    ended = time.perf_counter()
    served_ms, exact_ms = (round(seconds * 1000 / len(probes), 3) for seconds in (between - started, ended - between))
    return Verification(round(recall(served, exact), 4), len(probes), k, served_ms, exact_ms)
