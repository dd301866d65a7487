"""Trains one key: tries recipes on held-out documents, calibrates on them, then learns from all."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nearkin_engine.decisions.calibration import fit_curve, fit_mix, threshold_for
from nearkin_engine.decisions.classifier import SIGNALS, Classifier, Settings, Tables, id_key, probabilities_of
from nearkin_engine.decisions.examples import Examples
from nearkin_engine.decisions.learning import Linear, Recipe, fit
from nearkin_engine.numeric.arrays import Array, Floats, Ints, Mask
from nearkin_engine.numeric.hashtable import make_table
from nearkin_engine.results import PredictionReport

_FOR_SHORT, _FOR_LONG, _LONG = Recipe(1.2, 0.4), Recipe(1.2, 0.65), 200
"""Where a search starts. Most of a text with _LONG features says nothing of its label, so relevance counts for more."""
_CAUTIOUS = Recipe(0.3, 0.25), Recipe(0.25, 0.6), Recipe(1.0, 0.0)
"""For noisy labels, and for a few broad ones."""
_SEARCH_WORK, _WORK_PER_VALUE = 20_000_000, 100_000
"""Recipes are tried while they fit this budget. A fit costs each value its matrix's entries, and a fixed part."""
_CLEAR_GAIN = 0.97
_NEGLIGIBLE = 0.07
"""Up to this share of held-out documents, a second fit that includes them is not worth its time."""
_FOLDS, _ENOUGH_HELD_OUT, _MOST_HELD_OUT = 5, 600, 2000


class _Trial(NamedTuple):
    recipes: list[Recipe]
    signals: Floats
    mix: Array
    loss: float


def train(examples: Examples, seed: int, progress: Callable[[], None]) -> tuple[Classifier, PredictionReport]:
    """`progress` is called often, and may raise to cancel."""
    everything, settings = np.arange(len(examples.ids)), examples.settings
    folds = _folds(examples, seed)
    truth = examples.labels[np.concatenate([everything[:0], *folds])].toarray() > 0
    used = np.array([True, *(channel.any() for channel in examples.channels)])

    models: dict[Recipe, Linear] = {}

    def held_out(recipe: Recipe) -> Floats:
        parts = [np.zeros((0, truth.shape[1], SIGNALS), np.float32)]
        for held in folds:
            models[recipe] = fit(examples, np.setdiff1d(everything, held), recipe, seed, progress)
            parts.append(models[recipe].signals(examples, held))
        return np.concatenate(parts)

    def trial_of(recipes: list[Recipe]) -> _Trial:
        mean = np.mean([signals[recipe] for recipe in recipes], axis=0)
        return _Trial(recipes, mean, *fit_mix(mean, truth, settings.multiple, used))

    first = _FOR_LONG if examples.features.nnz > _LONG * len(everything) else _FOR_SHORT
    work = max(1, len(folds)) * truth.shape[1] * (examples.features.nnz + _WORK_PER_VALUE)
    recipes = [first, *_CAUTIOUS[: _SEARCH_WORK // work if folds else 0]]
    signals = {recipe: held_out(recipe) for recipe in recipes}
    # The mean of all is steadier than a choice among them, so one alone must do clearly better.
    best = trial_of(recipes)
    for recipe in recipes if len(recipes) > 1 else ():
        if (trial := trial_of([recipe])).loss < _CLEAR_GAIN * best.loss:
            best = trial
    foreign = best.mix
    if used[-1]:
        foreign, _ = fit_mix(best.signals, truth, settings.multiple, np.arange(SIGNALS) == SIGNALS - 1)
    if not folds or len(truth) > _NEGLIGIBLE * len(everything):
        models = {recipe: fit(examples, everything, recipe, seed, progress) for recipe in best.recipes}
    linear = Linear.mean([models[recipe] for recipe in best.recipes])
    logits = best.signals @ best.mix[:SIGNALS] + best.mix[SIGNALS]
    right = truth[np.arange(len(truth)), logits.argmax(axis=1)]
    if len(truth) and not settings.multiple:
        settings = settings.model_copy(update={"curve": fit_curve(_highest(logits, settings), right)})
    classifier = Classifier(settings, _tables(examples, linear, np.array([best.mix, foreign])))
    return classifier, _report(examples, _highest(logits, settings), right)


def _highest(logits: Array, settings: Settings) -> Array:
    return np.array([probabilities_of(row, settings.multiple, settings.curve).max() for row in logits])


def _folds(examples: Examples, seed: int) -> list[Ints]:
    """Sets of rows to hold out in turn, each with its share of every value. Many documents need only one."""
    count, generator = len(examples.ids), np.random.default_rng(seed)
    if count < _FOLDS:
        return []
    rows = generator.permutation(count)
    # A sample starts with extra documents of the rare values, so its end is what the collection is like.
    if count < examples.labelled:
        rows = rows[rows >= count // 2]
    rows = rows[np.argsort(examples.labels[rows].argmax(axis=1), kind="stable")]
    step = max(_FOLDS, -(-len(rows) // _MOST_HELD_OUT))
    turns = min(step, -(-_ENOUGH_HELD_OUT * step // len(rows)))
    return [generator.permutation(rows[turn::step]) for turn in range(turns)]


def _tables(examples: Examples, linear: Linear, mix: Array) -> Tables:
    weights, dense, pretrained = linear.weights
    scales = np.maximum(np.abs(weights).max(axis=1), 1e-12) / 127
    small = np.rint(weights / scales[:, None]).astype(np.int8)
    ids = np.array(list(map(id_key, examples.ids)), np.uint64)
    trained = make_table(ids, np.zeros(len(ids)))
    return Tables(
        examples.table, examples.idf, small, scales, dense, pretrained, linear.intercepts, mix.astype("f4"), trained
    )


def _report(examples: Examples, highest: Array, right: Mask) -> PredictionReport:
    sizes = examples.labelled, len(examples.settings.values), examples.settings.multiple, len(right)
    if not len(right):
        return PredictionReport(*sizes)
    threshold = threshold_for(highest, right)
    share = 0.0 if threshold is None else float((highest >= threshold).mean())
    return PredictionReport(*sizes, round(float(right.mean()), 4), round(share, 4), threshold)
