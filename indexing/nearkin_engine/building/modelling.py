"""Gets a build its model: the previous one where that still fits, or else a new one."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from nearkin_engine.building.clustering import Clustering, make_clusters
from nearkin_engine.building.embeddings import Embeddings
from nearkin_engine.builds.build import Build
from nearkin_engine.builds.format import FORMAT
from nearkin_engine.builds.manifest import Training
from nearkin_engine.clusters.anchors import ANCHORS_FILE
from nearkin_engine.corpus.reading import draw
from nearkin_engine.encoders.habits import learn_boilerplate
from nearkin_engine.encoders.training import train_encoder
from nearkin_engine.errors import EmptyCorpusError
from nearkin_engine.model.channels import Channels
from nearkin_engine.model.confidence import Confidence
from nearkin_engine.model.model import Model
from nearkin_engine.model.reuse import encoded_at, matching_rows
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Corpus, Record
from nearkin_engine.text.languages import detect_languages
from nearkin_engine.text.preparation import prepared

if TYPE_CHECKING:
    from nearkin_engine.building.dask_cluster import DaskCluster

Progress = Callable[[str, float], None]

_RETRAINING_SHARE = 0.1
_INDEX_OPTIONS = {"ann", "recall_target", "predict"}
_PROBE_DOCUMENTS = 500


@dataclass(frozen=True)
class Modelled:
    """`sample` is a few hundred documents in random order, to calibrate and check the build on."""

    model: Model
    training: Training
    embeddings: Embeddings
    sample: list[Record]


def has_options(previous: Build, options: BuildOptions) -> bool:
    """Whether the options that shape the model are the same."""
    return previous.manifest.options.model_dump(exclude=_INDEX_OPTIONS) == options.model_dump(exclude=_INDEX_OPTIONS)


def is_current(previous: Build, corpus: Corpus, numbers: Ints) -> bool:
    """Whether the model is of this format, and the words of at most a tenth of its documents have changed."""
    manifest = previous.manifest
    if manifest.format != FORMAT:
        return False
    unchanged = int(numbers.searchsorted(manifest.training.change, "right"))
    needed = max(len(numbers), manifest.training.documents) - _RETRAINING_SHARE * manifest.training.documents
    if unchanged < needed <= len(numbers) and (written := draw(corpus, numbers[unchanged:], 0, _PROBE_DOCUMENTS)):
        # A sample of the later writes tells how many changed only the metadata.
        rows = previous.segment.find([record.id for record in written])
        same = matching_rows(written, rows)
        share = (encoded_at(rows)[same[same >= 0]] <= manifest.training.change).sum() / len(written)
        unchanged += round(float(share) * (len(numbers) - unchanged))
    return unchanged >= needed


def reuse(previous: Build, corpus: Corpus, numbers: Ints, folder: Path, options: BuildOptions) -> Modelled:
    if ANCHORS_FILE in previous.manifest.files:
        shutil.copyfile(previous.folder / ANCHORS_FILE, folder / ANCHORS_FILE)
    embeddings = Embeddings(folder, options, previous.manifest.languages, previous)
    embeddings.boilerplate = previous.model.boilerplate
    return Modelled(previous.model, previous.manifest.training, embeddings, _sample(corpus, numbers, options, True))


def train(
    corpus: Corpus,
    numbers: Ints,
    folder: Path,
    options: BuildOptions,
    previous: Build | None,
    clustering: Clustering,
    progress: Progress,
    dask: DaskCluster | None = None,
) -> Modelled:
    sample = _sample(corpus, numbers, options, False)
    progress("analyse", 0.3)
    boilerplate = learn_boilerplate(sample, options)
    texts = prepared(sample, options, boilerplate)
    languages, text_languages = detect_languages(texts, options.language)
    embeddings = Embeddings(folder, options, languages, previous)
    embeddings.boilerplate = boilerplate
    pretrained = embeddings.of_sample(sample, dask, lambda done: progress("analyse", 0.3 + 0.7 * done))

    progress("train", 0)
    trained = train_encoder(texts, languages, text_languages, pretrained, options, lambda done: progress("train", done))
    progress("cluster", 0)
    analyser = trained.encoder.analyser
    clusters, anchors = make_clusters(sample, trained.vectors, analyser, numbers, clustering)
    anchors.save(folder)
    progress("cluster", 1)

    training = Training(
        change=corpus.change,
        documents=len(numbers),
        profiles=trained.profiles,
    )
    channels = Channels.learn(sample, texts, trained.vectors, trained.encoder)
    encoder = replace(trained.encoder, sentences=embeddings.sentences)
    model = Model(encoder, clusters, Confidence(), boilerplate, channels)
    return Modelled(model, training, embeddings, sample[:_PROBE_DOCUMENTS])


def _sample(corpus: Corpus, numbers: Ints, options: BuildOptions, few: bool) -> list[Record]:
    sample = draw(corpus, numbers, options.seed, _PROBE_DOCUMENTS) if few else draw(corpus, numbers, options.seed)
    if not sample:
        raise EmptyCorpusError("The collection has no documents to index. Add some, with `nearkin index FILE`.")
    return sample
