"""`evaluate`: the collection's settings beside the papers' methods, at search and at clustering."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nearkin_engine.building.embeddings import Embeddings
from nearkin_engine.clusters.labels import keywords_of, labels_of
from nearkin_engine.clusters.training import group
from nearkin_engine.evaluation.baselines import Baseline, Recipe, Terms
from nearkin_engine.evaluation.dataset import NO_LABEL, Dataset
from nearkin_engine.evaluation.metrics import Pairs, contingency, estimate
from nearkin_engine.evaluation.plans import METHODS, EvaluationPlan
from nearkin_engine.evaluation.representation import Representation
from nearkin_engine.evaluation.results import (
    ClusteringScores,
    ClusterRow,
    ClusterTable,
    Evaluation,
    Method,
    RankingScores,
)
from nearkin_engine.evaluation.task import Task
from nearkin_engine.evaluation.trained_model import TrainedModel, embeddings_for
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record

_SAMPLE_SIZE = 1500
_LISTED_CATEGORIES = 30
_Shape = tuple[int, int]


@dataclass(frozen=True)
class _Trainer:
    methods: Sequence[Method]
    options: BuildOptions
    recipe: Recipe
    embeddings: Embeddings

    def __call__(self, records: Sequence[Record]) -> Iterator[tuple[Method, Representation]]:
        """One at a time, so that only one model is in memory."""
        terms = None
        for method in self.methods:
            if method == "nearkin":
                yield method, TrainedModel(records, self.options, self.embeddings)
            else:
                terms = terms or Terms(records, self.options, self.recipe)
                yield method, Baseline(method, terms)


def evaluate(
    dataset: Dataset,
    options: BuildOptions,
    plan: EvaluationPlan,
    recipe: Recipe,
    progress: Callable[[float], None] = lambda done: None,
) -> Evaluation:
    """Ranking is judged on a held-out fifth. Clustering needs labels, and is left out without them."""
    started = time.monotonic()
    task = Task.of(dataset, *dataset.split(np.arange(len(dataset.records)), 5), options)
    sizes = (plan.sample_size or (_SAMPLE_SIZE,)) if dataset.label_field else ()
    shapes = dict.fromkeys(dataset.balanced_shape(size, plan.categories) for size in sorted(sizes))
    samples = [(shape, dataset.balanced_sample(*shape, repeat)) for shape in shapes for repeat in range(plan.repeats)]
    # Each round is a training set, and the samples that its models cluster.
    rounds = [(task.documents, samples if plan.train_on == "split" else [])]
    if plan.train_on == "collection" and samples:
        rounds.append((dataset.records, samples))
    elif plan.train_on == "sample":
        rounds += [(dataset.take(rows), [(shape, rows)]) for shape, rows in samples]

    methods = plan.methods or METHODS
    done, work = 0, len(methods) * sum(len(records) for records, _ in rounds)
    ranking, table = [], None
    outcomes: dict[tuple[_Shape, Method], list[Pairs]] = defaultdict(list)
    with embeddings_for(dataset.records, options) as embeddings:
        train = _Trainer(methods, options, recipe, embeddings)
        for records, own_samples in rounds:
            for method, trained in train(records):
                if records is task.documents:
                    scores = {name: estimate(values) for name, values in task.scores(trained, plan.k).items()}
                    ranking.append(RankingScores(method=method, **scores))
                    if isinstance(trained, TrainedModel) and dataset.label_field:
                        table = _table(dataset, trained, options)
                for shape, rows in own_samples:
                    pairs = outcomes[shape, method]
                    clusters = trained.cluster(dataset.take(rows), shape[0], dataset.seed + len(pairs))
                    pairs.append(Pairs.of(clusters, dataset.labels[rows]))
                done += len(records)
                progress(done / work)
    clustering = [_summary(method, shape, outcomes[shape, method]) for shape in shapes for method in methods]
    return Evaluation(
        **task.basis(dataset, plan.k),
        train_on=plan.train_on,
        ranking=ranking,
        clustering=clustering,
        table=table,
        seconds=round(time.monotonic() - started, 1),
    )


def _summary(method: Method, shape: _Shape, outcomes: list[Pairs]) -> ClusteringScores:
    return ClusteringScores(
        method=method,
        documents=shape[0] * shape[1],
        categories=shape[0],
        repeats=len(outcomes),
        f1=estimate([pairs.f1 for pairs in outcomes]),
        mcc=estimate([pairs.mcc for pairs in outcomes], -1),
    )


def _table(dataset: Dataset, trained: TrainedModel, options: BuildOptions) -> ClusterTable:
    (rows,) = (dataset.labels != NO_LABEL).nonzero()
    vectors, labels = trained.encode(dataset.take(rows)), dataset.labels[rows]
    clusters: Ints = group(vectors, options.clusters, options.seed).labels
    counts = contingency(clusters[clusters >= 0], np.minimum(labels[clusters >= 0], _LISTED_CATEGORIES))
    keywords = keywords_of(vectors, clusters, len(counts), trained.model.analyser)
    categories = dataset.categories[: min(_LISTED_CATEGORIES, counts.shape[1])]
    listed = [
        ClusterRow(label=label, keywords=words, size=sum(row), counts=row[: len(categories)])
        for label, words, row in zip(labels_of(keywords), keywords, counts.tolist(), strict=True)
    ]
    pairs = Pairs.of(clusters, labels)
    return ClusterTable(categories=categories, clusters=listed, f1=round(pairs.f1, 4), mcc=round(pairs.mcc, 4))
