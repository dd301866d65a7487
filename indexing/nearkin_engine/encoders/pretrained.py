"""The optional pretrained channel: a sentence encoder run on ONNX Runtime."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nearkin_engine.encoders.layers import apply_steps, pool
from nearkin_engine.encoders.recipe import Recipe
from nearkin_engine.errors import InvalidOptionError, MissingExtraError
from nearkin_engine.numeric.arrays import Array, Floats, map_arrays, unit_rows

NETWORK_FILE, TOKENIZER_FILE, RECIPE_FILE, STEPS_FILE = "model.onnx", "tokenizer.json", "recipe.json", "steps.arrays"

_EXCERPTS = 3
_CHARACTERS_TO_A_TOKEN = 8
_QUERY_SHARE, _QUERY_EXTRA = 0.45, 25
"""A query too long for the window gets this share of it and so many tokens more, about half of a document's cost."""
_UNRELATED = (
    "The government raised the tax on fuel last week, and drivers protested in the capital.",
    "I cannot sign in to my account since the update, and the reset link does not arrive.",
    "The home team scored twice in the second half and won the cup.",
    "Astronomers have found water vapour in the air of a distant planet.",
    "My parcel came damaged, so please send another or refund the money.",
    "The doctor said that the child should rest and drink plenty of fluids.",
    "Her new novel follows three sisters through a long winter in the mountains.",
    "Shares of the bank fell after it reported a loss for the third quarter.",
)
_TYPES = {"tensor(int32)": np.int32, "tensor(float)": np.float32, "tensor(bool)": np.bool_}


def open_network(folder: Path) -> Any:
    """An ONNX Runtime session that runs on one thread."""
    try:
        import onnxruntime
    except ImportError:
        raise MissingExtraError("A build made with --encoder", "pretrained") from None
    onnxruntime.disable_telemetry_events()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    try:
        return onnxruntime.InferenceSession(os.fspath(folder / NETWORK_FILE), settings, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise InvalidOptionError(f"The pretrained encoder cannot be loaded: {error}") from None


def recipe_in(folder: Path) -> Recipe:
    return Recipe.model_validate_json((folder / RECIPE_FILE).read_bytes())


class SentenceEncoder:
    """Runs a pinned model. A text that fits its window gets the vector that sentence-transformers would give it.

    Each window is run alone, so a text's vector never depends on what it was batched with.
    """

    def __init__(self, folder: Path) -> None:
        self._session = open_network(folder)
        try:
            from tokenizers import Tokenizer
        except ImportError:
            raise MissingExtraError("A build made with --encoder", "pretrained") from None
        self._recipe = recipe = recipe_in(folder)
        self._weights = map_arrays(folder / STEPS_FILE) if (folder / STEPS_FILE).exists() else {}
        self._inputs = {entry.name: _TYPES.get(entry.type, np.int64) for entry in self._session.get_inputs()}
        self._output = recipe.output or self._session.get_outputs()[0].name
        try:
            self._tokenizer = Tokenizer.from_file(folder / TOKENIZER_FILE).compile()
            bare = self._ids("a")
            framed = self._tokenizer.encode("a", padding=None).ids if recipe.special_tokens else bare
            start = framed.index(bare[0])
            self._opening, self._closing = framed[:start], framed[start + len(bare) :]
            self._room = recipe.window - len(framed) + len(bare)
            self._width = len(self._run(bare, 0))
        except Exception as error:  # Neither library's errors share a base class.
            raise InvalidOptionError(f"The pretrained encoder cannot be run: {error}") from None

    def __call__(self, texts: Sequence[tuple[str, str]]) -> Floats:
        """A row for each document's title and body."""
        return np.array([self._document(text) for text in texts], np.float32)

    @cached_property
    def background(self) -> float:
        """The cosine of unrelated texts, which is near 0 for some models and near 0.75 for others."""
        vectors = self([("", sentence) for sentence in _UNRELATED])
        return max(0.0, float(np.median((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)])))

    def query(self, text: tuple[str, str]) -> Floats:
        """One row. A query too long for the window is cut to its opening and some excerpts, since someone waits."""
        prompt, ids = self._tokens(self._recipe.query_prompt, text)
        if len(ids) > self._room:
            budget = min(self._room, int(_QUERY_SHARE * self._room) + _QUERY_EXTRA)
            opening = max(len(prompt) + 1, budget - budget // 3)
            ids = ids[:opening] + _excerpts(ids[opening:], budget // 3)
        return self._window(ids, len(prompt))[None]

    def _document(self, text: tuple[str, str]) -> Floats:
        """The opening fills one window, and what follows shares half of another. So the cost of a text is bounded."""
        prompt, ids = self._tokens(self._recipe.document_prompt, text)
        vector, rest = self._window(ids, len(prompt)), _excerpts(ids[self._room :], self._room // 2)
        # A few words left over say too little to be worth a second run.
        if 4 * len(rest) > self._room:
            vector += self._window(prompt + rest, len(prompt)) * (len(rest) / self._room)
        return vector

    def _tokens(self, prompt: str, parts: tuple[str, str]) -> tuple[list[int], list[int]]:
        """Those of the prompt, and those of the prompt and the text. Of a very long text, only stretches are read."""
        text, reach = "\n".join(filter(None, parts)), self._room * _CHARACTERS_TO_A_TOKEN
        if len(text) > (_EXCERPTS + 1) * reach:
            ends = np.linspace(reach, len(text), _EXCERPTS + 1).astype(int)
            text = " ".join(text[end - reach : end] for end in ends)
        return self._ids(prompt) if prompt else [], self._ids(prompt + text)

    def _ids(self, text: str) -> list[int]:
        # The tokeniser refuses half of a surrogate pair.
        text = (text.lower() if self._recipe.lower_case else text).encode(errors="replace").decode()
        return self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids

    def _window(self, ids: list[int], prompt_length: int) -> Floats:
        if not (ids or self._opening or self._closing):
            return np.zeros(self._width, np.float32)
        return self._run(ids[: self._room], prompt_length)

    def _run(self, ids: list[int], prompt_length: int) -> Floats:
        recipe = self._recipe
        tokens = np.array([self._opening + ids + self._closing])
        feed: dict[str, Array] = {
            "input_ids": tokens[0] if "offsets" in self._inputs else tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
            "position_ids": recipe.first_position + np.arange(tokens.size)[None],
            "offsets": np.zeros(1),
        }
        given: dict[str, Array] = {name: feed[name].astype(kind) for name, kind in self._inputs.items()}
        (states,) = self._session.run([self._output], given)[0].astype(np.float32, copy=False)
        if states.ndim == 2:
            skipped = len(self._opening) + prompt_length if prompt_length and not recipe.pools_prompt else 0
            states = pool(states, [recipe.pooling] if isinstance(recipe.pooling, str) else recipe.pooling, skipped)
        return unit_rows(apply_steps(states, recipe.steps, self._weights)[: recipe.dimensions])


def _excerpts(ids: list[int], most: int) -> list[int]:
    """All the tokens if they fit, or else evenly spaced stretches that reach their end."""
    if len(ids) <= most:
        return ids
    ends = np.linspace(0, len(ids), _EXCERPTS + 1).astype(int)[1:]
    return [token for end in ends for token in ids[end - most // _EXCERPTS : end]]
