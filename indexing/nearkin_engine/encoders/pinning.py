"""Copies a pretrained model into a build, so that serving needs no network and the model never changes."""

import filecmp
import mmap
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nearkin_engine.encoders.pretrained import (
    NETWORK_FILE,
    RECIPE_FILE,
    STEPS_FILE,
    TOKENIZER_FILE,
    open_network,
    recipe_in,
)
from nearkin_engine.encoders.recipe import Recipe, UnsupportedLayoutError, modules_in, read_recipe, static_settings
from nearkin_engine.errors import InvalidOptionError, MissingExtraError
from nearkin_engine.numeric.arrays import Array, save_arrays

_ENGLISH = "Xenova/all-MiniLM-L6-v2"
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_NETWORKS = (NETWORK_FILE, f"onnx/{NETWORK_FILE}")
_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids", "offsets")
_LOCATION = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")
"""In ONNX's protocol buffers, the entry that names a tensor's file, up to the length of the name."""
_WHOLE_MODEL = "sentence_embedding"


def resolve(name: str, languages: Sequence[str]) -> str:
    if name != "auto":
        return name
    return _ENGLISH if list(languages) == ["en"] else _MULTILINGUAL


def pin(name: str, languages: Sequence[str], folder: Path) -> None:
    """Writes `folder`, with all that SentenceEncoder needs of the model that `name` means."""
    name = resolve(name, languages)
    try:
        _copy(name, folder)
    except UnsupportedLayoutError as error:
        raise InvalidOptionError(f"The encoder {name} {error}, which nearkin does not support.") from None
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = str(error).partition("\n")[0]
        raise InvalidOptionError(f"The encoder {name} has a settings file that cannot be read: {cause}") from None


def pin_again(name: str, languages: Sequence[str], pinned: Path, folder: Path) -> bool:
    """Gives `folder` the model that an earlier build has `pinned`. Returns whether that build's vectors still hold.

    A build of format 1 lacks the model's prompts and later modules, so its source is read again if it can be had.
    """
    if (old := recipe_in(pinned)).version == 1:
        try:
            pin(name, languages, folder)
        except InvalidOptionError:
            shutil.rmtree(folder, ignore_errors=True)
        else:
            same_network = filecmp.cmp(pinned / NETWORK_FILE, folder / NETWORK_FILE, shallow=False)
            return same_network and recipe_in(folder).encodes_documents_as(old)
    shutil.copytree(pinned, folder, copy_function=os.link)
    return True


def _copy(name: str, folder: Path) -> None:
    source = _fetch(name, ["*.json", "README.md"])
    (_, own), *others = modules_in(source)
    networks = [place / path for place in (own, source) for path in _NETWORKS]
    _fetch(name, [str(path.relative_to(source)) for path in (*networks, *(at / "*.safetensors" for _, at in others))])
    recipe, weights = read_recipe(source, name)
    network = next(filter(Path.is_file, networks), None)
    tokenizer = next(filter(Path.is_file, (place / TOKENIZER_FILE for place in (own, source, source / "onnx"))), None)
    if network is None or tokenizer is None:
        raise InvalidOptionError(
            f"The encoder {name} lacks {TOKENIZER_FILE if network else NETWORK_FILE}. "
            "Export it to ONNX and pass that folder."
        )
    files = {NETWORK_FILE: network, TOKENIZER_FILE: tokenizer}
    if external := {path: network.parent / path for path in _weight_files(network)}:
        _fetch(name, [str(path.relative_to(source)) for path in external.values()])
    for path, origin in (files | external).items():
        if not origin.is_file():
            raise InvalidOptionError(f"The encoder {name} lacks {path}, where its network keeps weights.")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(origin, folder / path)
    session = open_network(folder)
    if unknown := [entry.name for entry in session.get_inputs() if entry.name not in _INPUTS]:
        raise UnsupportedLayoutError(f"wants the input {unknown[0]}")
    if recipe.special_tokens and any(entry.name == "offsets" for entry in session.get_inputs()):
        recipe = recipe.model_copy(update=static_settings(tokenizer))
    recipe = _with_output(recipe, session.get_outputs(), weights, (source / "modules.json").is_file())
    if weights:
        save_arrays(folder / STEPS_FILE, weights)
    (folder / RECIPE_FILE).write_text(recipe.model_dump_json(exclude_defaults=True), encoding="utf-8")


def _fetch(name: str, patterns: list[str]) -> Path:
    """The model's folder. For a model on the hub, it holds at least the files that match the patterns."""
    try:
        import huggingface_hub
    except ImportError:
        raise MissingExtraError("--encoder", "pretrained") from None
    if Path(name).is_dir():
        return Path(name)
    try:
        return Path(huggingface_hub.snapshot_download(name, allow_patterns=patterns))
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        cause = str(error).strip().partition("\n")[0]
        raise InvalidOptionError(f"The encoder {name} is no folder, and the hub did not give it: {cause}") from None


def _weight_files(network: Path) -> set[str]:
    """The files, beside the network's own, in which it keeps weights."""
    with network.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        paths = {content[found.end() : found.end() + found[1][0]].decode() for found in _LOCATION.finditer(content)}
    for path in paths:
        if Path(path).is_absolute() or ".." in Path(path).parts or path in (RECIPE_FILE, STEPS_FILE):
            raise UnsupportedLayoutError(f"keeps weights at {path}")
    return paths


def _with_output(recipe: Recipe, outputs: Sequence[Any], weights: dict[str, Array], has_modules: bool) -> Recipe:
    """The tokens' states, where the folder says what to do with them; or else the network's own pooled vector."""
    usable = [entry for entry in outputs if entry.name != "logits"]
    states = next((entry for entry in usable if len(entry.shape) == 3), None)
    whole = next((entry for entry in usable if entry.name == _WHOLE_MODEL), None)
    if not usable:
        raise UnsupportedLayoutError("gives logits, as a classifier or a cross-encoder does")
    if states and (has_modules or not whole):
        return recipe.model_copy(update={"output": states.name})
    if not recipe.pools_prompt:
        raise UnsupportedLayoutError("must leave its prompt out of the pooling that its network does itself")
    # An export of the whole model has its Dense modules in the network, and so has the width of the last.
    widths = [len(matrix) for key, matrix in weights.items() if key.endswith("linear.weight")]
    is_complete = whole and not (widths and isinstance(whole.shape[-1], int) and whole.shape[-1] != widths[-1])
    return recipe.model_copy(update={"output": (whole or usable[0]).name, "steps": [] if is_complete else recipe.steps})
