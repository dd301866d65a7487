"""The optional pretrained channel: a sentence encoder run on ONNX Runtime."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from nearkin_engine.errors import InvalidOptionError, MissingExtraError
from nearkin_engine.numeric.arrays import Floats, unit_rows

_ENGLISH = "Xenova/all-MiniLM-L6-v2"
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_NETWORKS = ("model.onnx", "onnx/model.onnx")
_LONGEST_WINDOW = 512
# Copies that lack the sentence-transformers settings are read as most such models were trained.
_USUAL_WINDOW = 256
_EXCERPTS = 3
_CHARACTERS_TO_A_TOKEN = 8


class Recipe(BaseModel):
    """How a model wants its tokens pooled, and how many it reads at once."""

    pooling: Literal["mean", "cls", "max", "lasttoken"]
    window: int


def resolve(name: str, languages: Sequence[str]) -> str:
    if name != "auto":
        return name
    return _ENGLISH if list(languages) == ["en"] else _MULTILINGUAL


def pin(name: str, languages: Sequence[str], folder: Path) -> None:
    """Copies the model that `name` means into `folder`, which is all that SentenceEncoder needs."""
    try:
        import huggingface_hub
        import onnxruntime  # noqa: F401
    except ImportError:
        raise MissingExtraError("--encoder", "pretrained") from None
    name = resolve(name, languages)
    source = Path(name)
    if not source.is_dir():
        try:
            patterns = ["*.json", *_NETWORKS]
            source = Path(huggingface_hub.snapshot_download(name, allow_patterns=patterns))
        except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
            cause = str(error).strip().partition("\n")[0]
            raise InvalidOptionError(f"The encoder {name} is no folder, and the hub did not give it: {cause}") from None
    network = next((source / path for path in _NETWORKS if (source / path).is_file()), None)
    if network is None or not (source / "tokenizer.json").is_file():
        raise InvalidOptionError(
            f"The encoder {name} lacks tokenizer.json or model.onnx. Export it to ONNX and pass that folder."
        )
    folder.mkdir()
    shutil.copyfile(network, folder / "model.onnx")
    shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
    (folder / "recipe.json").write_text(_recipe(source, name).model_dump_json())


def _recipe(source: Path, name: str) -> Recipe:
    def settings(path: str) -> Any:
        return json.loads((source / path).read_bytes()) if (source / path).is_file() else {}

    pooling = settings("1_Pooling/config.json")
    switched_on = [key.split("_")[2] for key, on in pooling.items() if key.startswith("pooling_mode_") and on is True]
    mode = pooling.get("pooling_mode") or (switched_on or ["mean"])[0]
    if mode not in ("mean", "cls", "max", "lasttoken") or len(switched_on) > 1:
        raise InvalidOptionError(f"The encoder {name} pools by {switched_on or mode}, which nearkin does not support.")
    limit = settings("tokenizer_config.json").get("model_max_length", _LONGEST_WINDOW)
    window = settings("sentence_bert_config.json").get("max_seq_length") or (
        limit if pooling else min(limit, _USUAL_WINDOW)
    )
    return Recipe(pooling=mode, window=min(int(window), _LONGEST_WINDOW))


class SentenceEncoder:
    """Each window is run alone, so a text's vector never depends on what it was batched with."""

    def __init__(self, folder: Path) -> None:
        try:
            import onnxruntime
            from tokenizers import Tokenizer
        except ImportError:
            raise MissingExtraError("A build made with --encoder", "pretrained") from None
        onnxruntime.disable_telemetry_events()
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        try:
            self._recipe = Recipe.model_validate_json((folder / "recipe.json").read_bytes())
            self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
            self._session = onnxruntime.InferenceSession(
                os.fspath(folder / "model.onnx"), settings, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise InvalidOptionError(f"The pretrained encoder cannot be loaded: {error}") from None
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        framed, bare = self._tokenizer.encode("a", padding=None).ids, self._ids("a")
        start = framed.index(bare[0])
        self._opening, self._closing = framed[:start], framed[start + len(bare) :]
        self._room = self._recipe.window - len(framed) + len(bare)

    def __call__(self, texts: Sequence[tuple[str, str]]) -> Floats:
        return np.array([self._text("\n".join(filter(None, text))) for text in texts], np.float32)

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids

    def _text(self, text: str) -> Floats:
        """The opening fills one window. What follows shares half a window: whole if it fits, or else as evenly
        spaced excerpts that reach its end. So the cost of a text is bounded, however long it is."""
        reach = self._room * _CHARACTERS_TO_A_TOKEN
        if len(text) > (_EXCERPTS + 1) * reach:
            ends = np.linspace(reach, len(text), _EXCERPTS + 1).astype(int)
            text = " ".join(text[end - reach : end] for end in ends)
        ids = self._ids(text)
        opening, rest = ids[: self._room], ids[self._room :]
        if len(rest) > self._room // 2:
            size = self._room // 2 // _EXCERPTS
            ends = np.linspace(0, len(rest), _EXCERPTS + 1).astype(int)[1:]
            rest = [token for end in ends for token in rest[end - size : end]]
        vector = self._window(opening)
        # A few words left over say too little to be worth a second run.
        return vector + self._window(rest) * (len(rest) / self._room) if 4 * len(rest) > self._room else vector

    def _window(self, ids: list[int]) -> Floats:
        tokens = np.array([self._opening + ids + self._closing], np.int64)
        feed = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        (states,) = self._session.run([self._output], {name: feed[name] for name in self._inputs})[0]
        if states.ndim == 2:
            pooled = {"mean": states.mean(0), "cls": states[0], "max": states.max(0), "lasttoken": states[-1]}
            states = pooled[self._recipe.pooling]
        return unit_rows(states)
