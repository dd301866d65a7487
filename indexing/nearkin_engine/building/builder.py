"""Makes a build: model, rows, index, calibration and checks."""

import shutil
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from nearkin_engine.building import modelling
from nearkin_engine.building.calibration import calibrate_confidence
from nearkin_engine.building.clustering import Clustering, EarlierClusters
from nearkin_engine.building.decisions import learn_decisions
from nearkin_engine.building.efforts import recall_target
from nearkin_engine.building.encoding import Encoding
from nearkin_engine.building.indexer import Indexer, index_locally
from nearkin_engine.building.modelling import Progress
from nearkin_engine.building.screening import sparing_unreadable
from nearkin_engine.building.self_test import CLEARLY_WORSE, self_test
from nearkin_engine.builds.build import Build, checksums, seal
from nearkin_engine.builds.format import FORMAT
from nearkin_engine.builds.manifest import Manifest
from nearkin_engine.engines import EMBEDDED, QDRANT, Engines
from nearkin_engine.errors import RejectedBuildError
from nearkin_engine.model.unreadable import unreadable_ids
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Corpus

if TYPE_CHECKING:
    from nearkin_engine.building.dask_cluster import DaskCluster

STAGES = ("analyse", "train", "cluster", "encode", "index", "check")
_LIBRARIES = ("faiss-cpu", "gensim", "nmslib", "numpy", "pymorphy3", "PyStemmer", "scikit-learn", "simplemma")


@sparing_unreadable
def build(
    corpus: Corpus,
    folder: Path,
    options: BuildOptions,
    *,
    previous: Build | None = None,
    salvaged: EarlierClusters | None = None,
    retrain: bool = False,
    recluster: bool = False,
    keep_model: bool = False,
    reuse_rows: bool = True,
    accept_worse: bool = False,
    first_cluster_id: int = 1,
    engines: Engines = EMBEDDED,
    progress: Progress = lambda stage, done: None,
) -> Manifest:
    """Writes `folder`, which must not exist and is removed again on any failure.

    The previous build lends its model and unchanged rows while they fit, and its cluster ids where they match;
    new ids count up from `first_cluster_id`. `progress` gets a stage and its share done, and may raise to cancel.
    `retrain` forces a new model, `recluster` new clusters too, and `keep_model` keeps it however much has changed.
    `salvaged` holds the clusters of a later build than `previous`, which could not be loaded.
    With `ann="qdrant"` the rows go to a Qdrant collection that is named after the folder.
    """
    with ExitStack() as undo:
        folder.mkdir(parents=True)
        undo.callback(shutil.rmtree, folder, ignore_errors=True)
        index: Indexer = index_locally
        if options.ann == QDRANT:
            from nearkin_engine.building.qdrant_indexer import QdrantIndexer

            index = undo.enter_context(QdrantIndexer(engines.require_qdrant(), folder.name))
        progress = _Repeatable(progress)
        with _dask(engines, progress.again) as dask:
            plan = _Plan(
                previous,
                salvaged,
                retrain or recluster or salvaged is not None,
                recluster,
                keep_model,
                reuse_rows,
                accept_worse,
                first_cluster_id,
            )
            manifest = _write(corpus, folder, options, plan, progress, dask, index)
        seal(folder, manifest)
        Build.open(folder, engines)
        progress("check", 1)
        undo.pop_all()
    return manifest


@dataclass(frozen=True)
class _Plan:
    """How a build relates to the one before it. See `build`."""

    previous: Build | None
    salvaged: EarlierClusters | None
    retrain: bool
    recluster: bool
    keep_model: bool
    reuse_rows: bool
    accept_worse: bool
    first_cluster_id: int

    def lender(self, corpus: Corpus, numbers: Ints, options: BuildOptions) -> Build | None:
        """The previous build, if its model is to be kept."""
        if self.previous is None or self.retrain or not modelling.has_options(self.previous, options):
            return None
        return self.previous if self.keep_model or modelling.is_current(self.previous, corpus, numbers) else None

    def clustering(self, options: BuildOptions) -> Clustering:
        """Help desks route on clusters, so they are found afresh only when that is asked for."""
        earlier = self.salvaged or EarlierClusters.of(self.previous)
        old = earlier.build.manifest.options if earlier.build else options
        afresh = self.recluster or (old.clusters, old.seed) != (options.clusters, options.seed)
        return Clustering(earlier, afresh, self.first_cluster_id)


class _Repeatable:
    """Progress that can be reported again, so that a build may be cancelled while it waits."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._last = progress, (STAGES[0], 0.0)

    def __call__(self, stage: str, done: float) -> None:
        self._last = stage, done
        self.again()

    def again(self) -> None:
        self._progress(*self._last)


def _dask(engines: Engines, waiting: Callable[[], None]) -> AbstractContextManager[DaskCluster | None]:
    if engines.dask_scheduler is None:
        return nullcontext()
    from nearkin_engine.building.dask_cluster import connected

    return connected(engines.dask_scheduler, waiting)


def _write(
    corpus: Corpus,
    folder: Path,
    options: BuildOptions,
    plan: _Plan,
    progress: Progress,
    dask: DaskCluster | None,
    index: Indexer,
) -> Manifest:
    started = time.monotonic()
    progress("analyse", 0)
    numbers = corpus.numbers()
    previous, first_cluster_id, kept = plan.previous, plan.first_cluster_id, plan.lender(corpus, numbers, options)
    if kept:
        made = modelling.reuse(kept, corpus, numbers, folder, options)
    else:
        made = modelling.train(corpus, numbers, folder, options, previous, plan.clustering(options), progress, dask)

    progress("encode", 0)
    encoding = Encoding(made.model, made.embeddings, folder, dask)
    reusable = kept.segment if kept and plan.reuse_rows else None
    blocks = encoding.rows(corpus, numbers, reusable, lambda done: progress("encode", done))
    segment, index_name, documents, efforts, recall = index(blocks, encoding, made.sample, options, progress)
    model, target = encoding.model, recall_target(options.recall_target, documents)
    if not kept:
        model = replace(model, confidence=calibrate_confidence(segment, model, made.sample))

    progress("check", 0)
    if recall < target:
        raise RejectedBuildError(
            f"The {index_name} index reached a recall of {recall:.3f}, not {target}. Try --ann exact."
        )
    score = kept.manifest.self_test if kept else self_test(model, made.sample)
    if previous and not kept and not plan.accept_worse:
        live = self_test(previous.model, made.sample)
        if score < live - CLEARLY_WORSE:
            raise RejectedBuildError(
                f"The new build finds documents from their own words clearly worse than the live one ({score:.2f} "
                f"against {live:.2f}). Check the options that changed, or pass --accept-worse."
            )
    predictions, duplicates = learn_decisions(
        corpus, model, segment, options.predict, folder, lambda: progress("check", 0.25)
    )
    model.save(folder)
    segment.save(folder)
    progress("check", 0.5)
    return Manifest(
        format=kept.manifest.format if kept else FORMAT,
        options=options,
        change=corpus.change,
        documents=documents,
        languages=list(model.analyser.languages),
        terms=model.analyser.first_trigram,
        weights=made.training.profiles[0].weights,
        clusters=len(model.clusters.descriptions),
        next_cluster_id=max(first_cluster_id, int(model.clusters.ids.max()) + 1),
        ann=index_name,
        efforts=efforts,
        recall=round(recall, 4),
        self_test=score,
        retrained=not kept,
        unreadable=unreadable_ids([segment]),
        training=made.training,
        predictions=predictions,
        duplicates=duplicates,
        seconds=round(time.monotonic() - started, 2),
        libraries={name: version(name) for name in _LIBRARIES},
        files=checksums(folder),
    )
