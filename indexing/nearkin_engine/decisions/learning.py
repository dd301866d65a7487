"""Fits the linear models of a classifier with scikit-learn: one against the rest for each value."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from nearkin_engine.decisions.examples import Examples
from nearkin_engine.numeric.arrays import Array, Floats, Ints, unit_rows

_PRIOR_DOCUMENTS, _LEAST_RELEVANCE = 3.0, 0.02
_RIVALS, _RIVALS_PER_EXAMPLE, _BYSTANDERS = 1200, 4, 300
_TOLERANCE, _MOST_PASSES = 0.5, 100
_SHRINKAGES = 5.0, 0.5
"""Of the dense channel, which is already whitened, and of the pretrained one."""
_MOST_DENSE_ROWS = 30_000


class Recipe(NamedTuple):
    """`cost` is the SVM's C. A feature is scaled by its relevance to the labels, raised to `emphasis`."""

    cost: float
    emphasis: float


@dataclass(frozen=True)
class Linear:
    """`weights` has a (features or dimensions, values) matrix for each signal; `intercepts` is (signals, values)."""

    weights: tuple[Floats, ...]
    intercepts: Floats

    @classmethod
    def mean(cls, models: Sequence[Self]) -> Self:
        weights = zip(*(model.weights for model in models), strict=True)
        return cls(
            tuple(np.mean(each, axis=0) for each in weights), np.mean([each.intercepts for each in models], axis=0)
        )

    def signals(self, examples: Examples, rows: Ints) -> Floats:
        """(rows, values, signals)"""
        inputs: tuple[Any, ...] = examples.features, *examples.channels
        products = [matrix[rows] @ weights for matrix, weights in zip(inputs, self.weights, strict=True)]
        return np.asarray(np.stack(products, axis=2) + self.intercepts.T, np.float32)


def fit(examples: Examples, rows: Ints, recipe: Recipe, seed: int, progress: Callable[[], None]) -> Linear:
    labels = examples.labels[rows]
    parts = [_fit_features(examples.features[rows], labels, recipe, seed, progress)]
    parts += [
        _fit_channel(channel[rows[:_MOST_DENSE_ROWS]], labels[:_MOST_DENSE_ROWS], shrinkage)
        for channel, shrinkage in zip(examples.channels, _SHRINKAGES, strict=True)
    ]
    weights, intercepts = zip(*parts, strict=True)
    return Linear(weights, np.array(intercepts, np.float32))


def _fit_features(
    features: csr_array[np.float32],
    labels: csr_array[np.float32],
    recipe: Recipe,
    seed: int,
    progress: Callable[[], None],
) -> tuple[Floats, Floats]:
    scales = (_relevance(features, labels) + _LEAST_RELEVANCE) ** recipe.emphasis
    data = features.data * scales[features.indices]
    length = np.sqrt(max(1e-9, float(data @ data)) / features.shape[0])
    scaled = csr_array((data / length, features.indices, features.indptr), features.shape)
    by_value, generator = labels.T.tocsr(), np.random.default_rng(seed)
    count = scaled.shape[0]
    likeness = _likeness(scaled, by_value) if count > 2 * (_RIVALS + _BYSTANDERS) else None
    weights, intercepts = (
        np.zeros((labels.shape[1], scaled.shape[1]), np.float32),
        np.zeros(labels.shape[1], np.float32),
    )
    for value in range(labels.shape[1]):
        progress()
        wanted = np.zeros(count, bool)
        wanted[by_value.indices[by_value.indptr[value] : by_value.indptr[value + 1]]] = True
        if wanted.all() or not wanted.any():
            intercepts[value] = 1 if wanted.any() else -1
            continue
        rows = None if likeness is None else _telling_rows(likeness[value], wanted, generator)
        machine = LinearSVC(C=recipe.cost, dual=True, tol=_TOLERANCE, max_iter=_MOST_PASSES, random_state=seed)
        # The held-out documents, not the solver's tolerance, say whether the fit is good.
        with config_context(assume_finite=True), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            machine.fit(*((scaled, wanted) if rows is None else (scaled[rows], wanted[rows])))
        weights[value], intercepts[value] = machine.coef_[0] * scales / length, machine.intercept_[0]
    return np.ascontiguousarray(weights.T), intercepts


def _relevance(features: csr_array[np.float32], labels: csr_array[np.float32]) -> Array:
    """For each feature, how far the labels of the documents that have it are from all labels, in nats.

    This is the Kullback-Leibler divergence, after adding a few average documents to each feature.
    """
    shares = csr_array(labels / np.maximum(1, labels.sum(axis=1))[:, None])
    present = csr_array((np.ones_like(features.data), features.indices, features.indptr), features.shape)
    counts = (shares.T.tocsr() @ present).tocoo()
    size, priors = features.shape[1], (shares.sum(axis=0) / max(1.0, shares.sum()))[counts.row]
    totals = np.bincount(counts.col, counts.data, size) + _PRIOR_DOCUMENTS
    chances = (counts.data + _PRIOR_DOCUMENTS * priors) / totals[counts.col]
    unseen = (1 - np.bincount(counts.col, priors, size)) * _PRIOR_DOCUMENTS / totals
    seen = np.bincount(counts.col, chances * np.log(chances / priors), size)
    return np.asarray(np.maximum(0, seen + unseen * np.log(_PRIOR_DOCUMENTS / totals)))


def _likeness(features: csr_array[np.float64], by_value: csr_array[np.float32]) -> Array:
    """(values, documents): the product of each document with the direction of each value's documents."""
    single = features.astype(np.float32)
    centres = unit_rows((by_value @ single).toarray())
    return np.asarray((single @ np.ascontiguousarray(centres.T)).T)


def _telling_rows(likeness: Array, wanted: Array, generator: np.random.Generator) -> Ints | None:
    """A value's documents, those most like them, and a few others; or None if that would be most of all.

    The rest lie outside the SVM's margin and would not move it, so hundreds of values cost little more than ten.
    """
    rivals = max(_RIVALS, _RIVALS_PER_EXAMPLE * int(wanted.sum()))
    if 1.5 * (wanted.sum() + rivals + _BYSTANDERS) > len(wanted):
        return None
    chosen = wanted.copy()
    chosen[np.argpartition(np.where(wanted, np.inf, -likeness), rivals)[:rivals]] = True
    chosen[generator.integers(len(wanted), size=_BYSTANDERS)] = True
    return np.flatnonzero(chosen)


def _fit_channel(vectors: Floats, labels: csr_array[np.float32], shrinkage: float) -> tuple[Floats, Floats]:
    """Ridge regression, with each value's score scaled to a deviation of 1, so that a rare value is not passed over."""
    if not vectors.any():
        return np.zeros((vectors.shape[1], labels.shape[1]), np.float32), np.zeros(labels.shape[1], np.float32)
    ridge = Ridge(shrinkage * len(vectors) / vectors.shape[1], solver="cholesky").fit(vectors, labels.toarray())
    weights = ridge.coef_.reshape(labels.shape[1], -1).T
    weights = np.ascontiguousarray(weights / np.maximum(1e-6, (vectors @ weights).std(axis=0)), np.float32)
    return weights, -vectors.mean(axis=0) @ weights
