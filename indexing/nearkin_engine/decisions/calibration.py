"""Turns a classifier's signals into probabilities, and finds the threshold at which they can be acted on."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, logsumexp
from sklearn.linear_model import LogisticRegression

from nearkin_engine.numeric.arrays import Array, Floats, Mask

PRECISION = 0.95
_USUAL_MIX = np.array([3.0, 0.3, 0.6, 3.0]), np.array([2.5, 0.1, 0.2, 0.0])
"""For single values and for lists: where a fit starts, and stays if there is little to fit to."""
_STIFFNESS = np.array([0.5, 12.0, 4.0, 0.1])
_MOST_CELLS = 400_000
_IMAGINED = 100


def fit_mix(signals: Floats, truth: Mask, multiple: bool, used: Mask) -> tuple[Array, float]:
    """The factor for each signal and the bias that make held-out labels likeliest, and the mean loss in nats.

    `signals` is (documents, values, signals), and `truth` is (documents, values). Signals not `used` get 0.
    """
    most = max(200, _MOST_CELLS // truth.shape[1])
    inputs = np.pad(signals[:most].astype(float), ((0, 0), (0, 0), (0, 1)), constant_values=1)
    targets = truth[:most].astype(float)
    if not multiple:
        targets /= np.maximum(1, targets.sum(axis=1, keepdims=True))
    inputs, usual = inputs.reshape(-1, len(_STIFFNESS)), _USUAL_MIX[multiple]

    def loss(mix: Array) -> tuple[float, Array]:
        logits = (inputs @ mix).reshape(targets.shape)
        if multiple:
            normalisers, chances = np.logaddexp(0, logits), expit(logits)
        else:
            normalisers = np.logaddexp(0, logsumexp(logits, axis=1, keepdims=True))
            chances = np.exp(logits - normalisers)
        pull = _STIFFNESS * (mix - usual)
        total = normalisers.sum() - (targets * logits).sum() + pull @ (mix - usual) / 2
        return float(total), (chances - targets).ravel() @ inputs + pull

    bounds = [*((0, None if is_used else 0) for is_used in used), (None, None)]
    found = minimize(loss, usual * [*used, True], jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-5})
    return found.x, float(found.fun) / max(1, len(targets))


def fit_curve(highest: Array, right: Mask) -> tuple[float, float]:
    """Platt scaling of the likeliest value's probability. Where labels are noisy, a softmax is too sure of its clear
    cases and too doubtful of the others.
    """
    odds = logit(highest.clip(1e-9, 1 - 1e-9))[:, None]
    # Some imagined documents are right exactly as often as the probability says, which keeps a small fit near that.
    targets = (right * len(right) + highest * _IMAGINED) / (len(right) + _IMAGINED)
    model = fit_logistic(odds, targets, np.ones(len(odds)))
    slope, shift = float(model.coef_[0, 0]), float(model.intercept_[0])
    return (slope, shift) if slope > 0 else (1.0, 0.0)


def fit_logistic(inputs: Array, targets: Array, weights: Array) -> LogisticRegression:
    """A weighted logistic regression on targets from 0 to 1."""
    return LogisticRegression(alpha=1e-6, solver="newton-cholesky").fit(
        np.vstack([inputs, inputs]),
        np.repeat([True, False], len(targets)),
        np.concatenate([weights * targets, weights * (1 - targets)]),
    )


def threshold_for(probabilities: Array, right: Mask, precision: float = PRECISION) -> float | None:
    """The lowest threshold, in hundredths from 0.5, from which the share of right decisions is at least `precision`.

    One decision more is counted as wrong, so that a few lucky ones give no threshold.
    """
    thresholds = np.arange(50, 100) / 100
    taken = probabilities[:, None] >= thresholds
    reached = (taken & right[:, None]).sum(axis=0) >= precision * (taken.sum(axis=0) + 1)
    return float(thresholds[reached][0]) if reached.any() else None
