"""Teaches the dense channel what a collection's neighbouring documents have in common.

Each document's vector is averaged with its neighbours', several times over. The features' vectors are then
fitted again, so that their plain weighted sum gives those averages. Encoding costs no more than before.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from nearkin_engine.numeric.arrays import Floats, Ints, unit_rows
from nearkin_engine.numeric.parallel import cores, map_ahead

_ITERATIONS = 8


def diffuse(vectors: Floats, neighbours: Ints, steps: int) -> Floats:
    """Centred unit vectors after `steps` averagings over the undirected graph. `neighbours` is (rows, k)."""
    count, k = neighbours.shape
    if k:
        edges = csr_array(
            (np.ones(count * k, np.float32), neighbours.ravel(), np.arange(count + 1) * k), (count, count)
        )
        both_ways = edges + edges.T
        walk = diags_array(1 / both_ways.sum(axis=1)) @ both_ways
        for _ in range(steps):
            vectors = walk @ vectors
    centred = vectors - vectors.mean(axis=0)
    # Where all rows are alike, only rounding errors are left, and they must not be blown up.
    return unit_rows(centred * (np.linalg.norm(centred, axis=1, keepdims=True) > 1e-4))


def refit(features: csr_array[np.float32], targets: Floats, penalty: float) -> Floats:
    """The ridge regression of `targets` on `features`, by conjugate gradients on all columns at once."""

    def solve(columns: Floats) -> Floats:
        residual = features.T @ np.ascontiguousarray(columns)
        solution, direction = np.zeros_like(residual), residual.copy()
        energy = np.einsum("ij,ij->j", residual, residual)
        for _ in range(_ITERATIONS):
            image = features.T @ (features @ direction) + penalty * direction
            step = energy / np.maximum(np.einsum("ij,ij->j", direction, image), 1e-20)
            solution += step * direction
            residual -= step * image
            energy, before = np.einsum("ij,ij->j", residual, residual), energy
            direction = residual + energy / np.maximum(before, 1e-20) * direction
        return np.asarray(solution, np.float32)

    return np.hstack(list(map_ahead(solve, np.array_split(targets, min(cores(), targets.shape[1]), axis=1))))
