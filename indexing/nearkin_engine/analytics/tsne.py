"""t-SNE (van der Maaten and Hinton, 2008) for a few thousand points, with the step size of Belkina et al. (2019).

At this size, summing the repulsion of every pair in vector instructions is quicker than approximating it with a tree.
"""

import numpy as np

from nearkin_engine.numeric.arrays import Array, Floats, Ints
from nearkin_engine.numeric.kernels import kernel

_PERPLEXITY = 30.0
_EXAGGERATION, _EARLY_STEPS, _STEPS = 12.0, 80, 320


def embed(cosines: Array, seed: int) -> Array:
    """(points, 2) coordinates from a symmetric (points, points) matrix, for two points or more."""
    count = len(cosines)
    perplexity = max(1.0, min(_PERPLEXITY, (count - 1) / 3))
    k = min(count - 1, int(3 * perplexity))
    distances = (2 - 2 * cosines).astype(np.float32)
    np.fill_diagonal(distances, np.inf)
    neighbours = np.argpartition(distances, k - 1, axis=1)[:, :k].copy()
    affinities = _affinities(np.take_along_axis(distances, neighbours, 1), perplexity) / np.float32(2 * count)
    points = np.random.default_rng(seed).normal(0, 1e-4, (2, count)).astype(np.float32)
    velocity, gains = np.zeros_like(points), np.ones_like(points)
    for step in range(_STEPS):
        exaggeration, momentum = (_EXAGGERATION, 0.5) if step < _EARLY_STEPS else (1.0, 0.8)
        gradient = _gradient(points[0], points[1], neighbours, affinities, exaggeration)
        gains = np.where(velocity * gradient < 0, gains + 0.2, gains * 0.8).clip(0.01)
        velocity = momentum * velocity - count / exaggeration * gains * gradient
        points += velocity
    return points.T.astype(float)


def _affinities(distances: Floats, perplexity: float) -> Floats:
    """Each row as probabilities with this perplexity, by bisection on the logarithm of the Gaussian's precision."""
    distances = distances - distances.min(axis=1, keepdims=True)
    precision = np.full((len(distances), 1), 30, np.float32)
    for halving in range(12):
        weights = np.exp(-precision * distances)
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + precision * (weights * distances).sum(axis=1, keepdims=True) / total
        precision *= np.exp(np.where(entropy > np.log(perplexity), 4, -4) / 2**halving)
    # Arithmetic on numbers that are nearly zero is many times slower.
    return np.asarray(np.maximum(weights / total, 1e-9))


@kernel
def _gradient(xs: Floats, ys: Floats, neighbours: Ints, affinities: Floats, exaggeration: float) -> Floats:
    """A quarter of the gradient of the Kullback-Leibler divergence, as (2, points)."""
    count, one = len(xs), np.float32(1)
    push_x, push_y, totals = np.zeros(count, np.float32), np.zeros(count, np.float32), np.zeros(count, np.float32)
    for j in range(count):
        x, y = xs[j], ys[j]
        # Each point has its own sums, so that the loop is vectorised with no reordering of additions.
        for i in range(np.uint64(count)):
            dx, dy = xs[i] - x, ys[i] - y
            weight = one / (one + dx * dx + dy * dy)
            totals[i] += weight
            push_x[i] += weight * weight * dx
            push_y[i] += weight * weight * dy
    total = 0.0
    for i in range(count):
        total += totals[i] - 1.0
    gradient = np.empty((2, count), np.float32)
    for i in range(count):
        gradient[0, i], gradient[1, i] = -push_x[i] / max(total, 1e-9), -push_y[i] / max(total, 1e-9)
    for i in range(count):
        for slot in range(neighbours.shape[1]):
            other = np.uint64(neighbours[i, slot])
            dx, dy = xs[i] - xs[other], ys[i] - ys[other]
            pull = np.float32(exaggeration) * affinities[i, slot] / (one + dx * dx + dy * dy)
            gradient[0, i] += pull * dx
            gradient[1, i] += pull * dy
            gradient[0, other] -= pull * dx
            gradient[1, other] -= pull * dy
    return gradient
