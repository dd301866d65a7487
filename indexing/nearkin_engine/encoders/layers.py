"""What sentence-transformers does after the network: pooling, and the Dense, LayerNorm and Normalize modules."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

from nearkin_engine.numeric.arrays import Array, unit_rows

Pooling = Literal["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]

ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "Identity": lambda x: x,
    "Tanh": np.tanh,
    "ReLU": lambda x: np.maximum(x, 0),
    "GELU": lambda x: x * (1 + np.array([math.erf(value) for value in x / math.sqrt(2)])) / 2,
    "Sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "SiLU": lambda x: x * (1 + np.tanh(x / 2)) / 2,
}
"""By their names in torch.nn."""
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Step(BaseModel):
    """A module that works on the pooled vector. Only Dense has an `activation`, or adds its input back."""

    kind: Literal["Dense", "LayerNorm", "Normalize"]
    activation: str = "Identity"
    residual: bool = False


def pool(states: Array, modes: Sequence[Pooling], skipped: int) -> Array:
    """One vector from the tokens' `states`, less the first `skipped`. Several modes' results are joined."""
    skipped = min(skipped, len(states) - 1)
    states, positions = states[skipped:], np.arange(skipped + 1, len(states) + 1)
    results: dict[Pooling, Callable[[], Array]] = {
        "cls": lambda: states[0],
        "max": lambda: states.max(axis=0),
        "mean": lambda: states.mean(axis=0),
        "mean_sqrt_len_tokens": lambda: states.sum(axis=0) / math.sqrt(len(states)),
        "weightedmean": lambda: positions @ states / positions.sum(),
        "lasttoken": lambda: states[-1],
    }
    return np.concatenate([results[mode]() for mode in modes])


def apply_steps(vector: Array, steps: Sequence[Step], weights: Mapping[str, Array]) -> Array:
    """`weights` are named as in the modules' own files, after the step's number and a dot."""
    for number, step in enumerate(steps):
        if step.kind == "Normalize":
            vector = unit_rows(vector)
        elif step.kind == "LayerNorm":
            standard = (vector - vector.mean()) / np.sqrt(vector.var() + 1e-5)
            vector = standard * weights[f"{number}.norm.weight"] + weights[f"{number}.norm.bias"]
        else:
            linear = weights[f"{number}.linear.weight"] @ vector + weights.get(f"{number}.linear.bias", 0)
            if f"{number}.residual.weight" in weights:
                vector = weights[f"{number}.residual.weight"] @ vector
            vector = ACTIVATIONS[step.activation](linear) + (vector if step.residual else 0)
    return vector


def read_safetensors(path: Path) -> dict[str, Array]:
    """The file's tensors, in single precision. It is a JSON header, after its length, and then the raw numbers."""
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    tensors = {}
    for name, about in json.loads(content[8:start]).items():
        if name != "__metadata__":
            first, end = about["data_offsets"]
            numbers = np.frombuffer(content[start + first : start + end], _TYPES[about["dtype"]])
            if about["dtype"] == "BF16":
                numbers = (numbers.astype(np.uint32) << 16).view(np.float32)
            tensors[name] = numbers.astype(np.float32).reshape(about["shape"])
    return tensors
