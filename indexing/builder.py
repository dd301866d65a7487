"""Makes a build: model, rows, index, calibration and checks."""

import shutil
import time
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from indexing import ann
from indexing.build import Build, checksums, seal
from indexing.building import modelling
from indexing.building.calibration import calibrate_confidence, calibrate_efforts, recall_target
from indexing.building.encoding import Encoding
from indexing.building.modelling import Progress
from indexing.building.self_test import CLEARLY_WORSE, self_test
from indexing.errors import EmptyCorpusError, RejectedBuildError
from indexing.manifest import Manifest
from indexing.options import BuildOptions
from indexing.records import Corpus
from indexing.segments.local import LocalSegment
from indexing.segments.rows import Rows

STAGES = ("analyse", "train", "cluster", "encode", "index", "check")
_LIBRARIES = ("faiss-cpu", "gensim", "nmslib", "numpy", "pymorphy3", "PyStemmer", "scikit-learn", "simplemma")


def build(
    corpus: Corpus,
    folder: Path,
    options: BuildOptions,
    *,
    previous: Build | None = None,
    retrain: bool = False,
    accept_worse: bool = False,
    first_cluster_id: int = 1,
    progress: Progress = lambda stage, done: None,
) -> Manifest:
    """Writes `folder`, which must not exist and is removed again on any failure.

    The previous build lends its model and unchanged rows while they fit, and its cluster ids where they match;
    new ids count up from `first_cluster_id`. `progress` gets a stage and its share done, and may raise to cancel.
    """
    folder.mkdir(parents=True)
    try:
        manifest = _write(corpus, folder, options, previous, retrain, accept_worse, first_cluster_id, progress)
        seal(folder, manifest)
        Build.open(folder)
        progress("check", 1)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return manifest


def _write(
    corpus: Corpus,
    folder: Path,
    options: BuildOptions,
    previous: Build | None,
    retrain: bool,
    accept_worse: bool,
    first_cluster_id: int,
    progress: Progress,
) -> Manifest:
    started = time.monotonic()
    progress("analyse", 0)
    numbers = corpus.numbers()
    kept = previous if previous and not retrain and modelling.still_fits(previous, numbers, options) else None
    if kept:
        made = modelling.reuse(kept, corpus, numbers, folder, options)
    else:
        made = modelling.train(corpus, numbers, folder, options, previous, first_cluster_id, progress)

    progress("encode", 0)
    encoding = Encoding(made.model, made.embeddings)
    blocks = list(encoding.rows(corpus, numbers, kept and kept.segment, lambda done: progress("encode", done)))
    if not any(map(len, blocks)):
        raise EmptyCorpusError("Every document was replaced or deleted during the build. Run it again.")
    model, rows = encoding.model, Rows.join(blocks)
    blocks.clear()

    progress("index", 0)
    index_name = ann.choose(options.ann, len(rows))
    segment = LocalSegment.of(rows, model.encoder.known_features, index_name)
    progress("index", 0.5)
    target, recall = recall_target(options.recall_target, len(rows)), 1.0
    if segment.index:
        efforts, recall = calibrate_efforts(
            segment, model, made.sample, target, lambda x: progress("index", 0.5 + x / 2)
        )
        segment = replace(segment, efforts=efforts)
    if not kept:
        model = replace(model, confidence=calibrate_confidence(segment, model, made.sample))

    progress("check", 0)
    if recall < target:
        raise RejectedBuildError(
            f"The {index_name} index reached a recall of {recall:.3f}, not {target}. Try --ann exact."
        )
    score = kept.manifest.self_test if kept else self_test(model, made.sample)
    if previous and not kept and not accept_worse:
        live = self_test(previous.model, made.sample)
        if score < live - CLEARLY_WORSE:
            raise RejectedBuildError(
                f"The new build finds documents from their own words clearly worse than the live one ({score:.2f} "
                f"against {live:.2f}). Check the options that changed, or pass --accept-worse."
            )
    model.save(folder)
    segment.save(folder)
    progress("check", 0.5)
    return Manifest(
        options=options,
        change=corpus.change,
        documents=len(rows),
        languages=list(model.analyser.languages),
        terms=model.analyser.first_trigram,
        weights=made.training.profiles[0].weights,
        clusters=len(model.clusters.descriptions),
        next_cluster_id=max(first_cluster_id, int(model.clusters.ids.max()) + 1),
        ann=index_name,
        efforts=segment.efforts,
        recall=round(recall, 4),
        self_test=score,
        retrained=not kept,
        training=made.training,
        seconds=round(time.monotonic() - started, 2),
        libraries={name: version(name) for name in _LIBRARIES},
        files=checksums(folder),
    )
