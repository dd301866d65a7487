"""`tune`: a search over build options, chosen on a validation split and reported on a test split."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from nearkin_engine.building.embeddings import Embeddings
from nearkin_engine.errors import InvalidOptionError
from nearkin_engine.evaluation.dataset import Dataset
from nearkin_engine.evaluation.metrics import Pairs, estimate
from nearkin_engine.evaluation.plans import Settings, TuningPlan, options_for
from nearkin_engine.evaluation.results import Curve, Setting, Trial, Tuning
from nearkin_engine.evaluation.task import Task
from nearkin_engine.evaluation.trained_model import TrainedModel, embeddings_for
from nearkin_engine.numeric.arrays import Array
from nearkin_engine.options import BuildOptions

Axes = Mapping[str, Sequence[Setting]]

MOST_TRIALS = 2000
_DEFAULT_AXES: Axes = {
    "dense_weight": (0.1, 0.3, 0.5, 0.8),
    "subword_weight": (0.0, 0.2, 0.4),
    "normalizer": ("stem", "lemma", "none"),
    "vector_size": (16, 64, 128, 256),
    "epochs": (5, 10, 20),
    "max_terms": (10_000, 40_000, 200_000),
    "window": (0, 5),
}
_ENCODER_AXES: Axes = {"pretrained_weight": (0.2, 0.4, 0.6)}


@dataclass
class _Bench:
    """Scores settings on one task. No options are trained twice."""

    dataset: Dataset
    task: Task
    base: BuildOptions
    embeddings: Embeddings
    plan: TuningPlan
    advance: Callable[[], None]
    _known: dict[BuildOptions, dict[str, Array]] = field(default_factory=dict)

    def values(self, settings: Settings) -> dict[str, Array]:
        """By metric: a value for each query, or for `mcc` one in all."""
        options = BuildOptions(**self.base.model_dump() | options_for(settings))
        if options not in self._known:
            trained, task = TrainedModel(self.task.documents, options, self.embeddings), self.task
            scores = self._known[options] = task.scores(trained, self.plan.k)
            if self.dataset.label_field:
                clusters = trained.cluster(task.queries, len(np.unique(task.query_keys)), options.seed)
                scores["mcc"] = np.array([Pairs.of(clusters, task.query_keys).mcc])
        return self._known[options]

    def trial(self, settings: Settings) -> Trial:
        scores = {metric: round(float(values.mean()), 4) for metric, values in self.values(settings).items()}
        self.advance()
        return Trial.model_validate({"settings": settings, "scores": scores})


def tune(
    dataset: Dataset,
    options: BuildOptions,
    plan: TuningPlan,
    axes: Axes,
    progress: Callable[[float], None] = lambda done: None,
) -> Tuning:
    """Searches the values of `axes`, or with none the default ones. The metric `mcc` needs labels.

    The split is 60/20/20. The collection's own settings compete too, and win ties.
    """
    started = time.monotonic()
    stepwise = plan.search == "stepwise" or (plan.search == "auto" and not axes)
    axes = axes or {**_DEFAULT_AXES, **(_ENCODER_AXES if options.encoder else {})}
    stages = [{name: values} for name, values in axes.items()] if stepwise else [axes]
    count = sum(math.prod(map(len, stage.values())) for stage in stages)
    if count > MOST_TRIALS:
        raise InvalidOptionError(f"The grid has {count:,} combinations, and the limit is {MOST_TRIALS:,}. Give fewer.")
    steps = iter(range(1, count + 4))

    def advance() -> None:
        progress(next(steps) / (count + 3))

    known, test = dataset.split(np.arange(len(dataset.records)), 5)
    tasks = Task.of(dataset, *dataset.split(known, 4), options), Task.of(dataset, known, test, options)
    with embeddings_for(dataset.records, options) as embeddings:
        validation, final = (_Bench(dataset, task, options, embeddings, plan, advance) for task in tasks)
        best = validation.trial({})
        trials, curves = [best], []
        for stage in stages:
            grid = [best.settings | dict(zip(stage, values, strict=True)) for values in product(*stage.values())]
            tried = [validation.trial(settings) for settings in list(filter(_has_a_channel, grid)) or grid]
            best = max([best, *tried], key=lambda trial: trial.scores[plan.metric])
            trials += tried
            curves += [_curve(name, tried, plan) for name, values in stage.items() if len(values) > 1]
        current, winner = final.trial({}), final.trial(best.settings)
        gain = estimate(final.values(best.settings)[plan.metric] - final.values({})[plan.metric], -1)
    return Tuning(
        **final.task.basis(dataset, plan.k),
        metric=plan.metric,
        validation_queries=len(validation.task.queries),
        trials=trials,
        curves=curves,
        current=current,
        winner=winner,
        gain=gain,
        options=options_for(best.settings),
        seconds=round(time.monotonic() - started, 1),
    )


def _has_a_channel(settings: Settings) -> bool:
    """A grid over weights has a corner where nothing is left to match by."""
    both_off = settings.get("dense_weight") == settings.get("lexical_weight") == 0
    return not both_off or bool(settings.get("subword_weight") or settings.get("pretrained_weight"))


def _curve(name: str, trials: list[Trial], plan: TuningPlan) -> Curve:
    values = list(dict.fromkeys(trial.settings[name] for trial in trials))
    scores = [max(trial.scores[plan.metric] for trial in trials if trial.settings[name] == value) for value in values]
    return Curve(setting=name, values=values, scores=scores)
