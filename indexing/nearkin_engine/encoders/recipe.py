"""Reads what a sentence-transformers folder states about its model, and refuses what cannot be followed."""

import json
import re
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel

from nearkin_engine.encoders.layers import ACTIVATIONS, Pooling, Step, read_safetensors
from nearkin_engine.numeric.arrays import Array

_LONGEST_WINDOW = 512
# Copies that lack the sentence-transformers settings are read as most such models were trained.
_USUAL_WINDOW = 256
_STATIC_WINDOW = 8192
_POOLING_FLAGS = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}
"""The older way to state pooling, in the order in which several results are joined."""
_COUNTED_FROM_PADDING = (
    "roberta",
    "xlm-roberta",
    "xlm-roberta-xl",
    "camembert",
    "mpnet",
    "longformer",
    "data2vec-text",
)
_UNSUPPORTED_SETTINGS = ("query_length", "document_length", "query_expansion", "processing_kwargs")
# E5 states its prompts in its model card alone.
_E5_CARD = re.compile(r'should start with "query: " or "passage: "')
_E5_NAME = re.compile(r"\be5-(small|base|large)\b(?!.*instruct)", re.I)


class UnsupportedLayoutError(Exception):
    """The message completes "The encoder X ..."."""


class Recipe(BaseModel):
    """How to get a text's vector from a network. The defaults are what a build of format 1 did.

    `window` is the most tokens read at once. `output` names the network's output to use, or else it is the first.
    """

    version: Literal[1, 2] = 1
    pooling: Pooling | list[Pooling] = "mean"
    window: int
    query_prompt: str = ""
    document_prompt: str = ""
    pools_prompt: bool = True
    lower_case: bool = False
    special_tokens: bool = True
    first_position: int = 0
    output: str | None = None
    steps: list[Step] = []
    dimensions: int | None = None

    def encodes_documents_as(self, old: Recipe) -> bool:
        """`old` is of version 1, which knew pooling and the window alone."""
        added = self.document_prompt, self.lower_case, not self.special_tokens, self.dimensions
        only_scaled = all(step.kind == "Normalize" for step in self.steps)
        return (self.pooling, self.window) == (old.pooling, old.window) and only_scaled and not any(added)


def settings_in(path: Path) -> Any:
    """A JSON file's content, or {} if there is no such file."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError:
        raise UnsupportedLayoutError(f"has a {path.name} that is not valid JSON") from None


def modules_in(source: Path) -> list[tuple[str, Path]]:
    """Each module's class name and folder. A plain transformers folder is one Transformer, with mean pooling."""
    modules = []
    for module in settings_in(source / "modules.json"):
        package, _, kind = module["type"].rpartition(".")
        modules.append(
            (kind if package.startswith("sentence_transformers.") else module["type"], source / module["path"])
        )
    return modules or [("Transformer", source), ("Pooling", source / "1_Pooling")]


def read_recipe(source: Path, name: str) -> tuple[Recipe, dict[str, Array]]:
    """The recipe, but for its `output`; and the weights of its steps, as "NUMBER.NAME"."""
    about = settings_in(source / "config_sentence_transformers.json")
    if about.get("model_type", "SentenceTransformer") != "SentenceTransformer":
        raise UnsupportedLayoutError(f"is a {about['model_type']}")
    (first, folder), *rest = (module for module in modules_in(source) if module[0] != "Dropout")
    if first == "StaticEmbedding":
        stated = static_settings(folder / "tokenizer.json")
    elif first != "Transformer":
        raise UnsupportedLayoutError(f"has a {first} module")
    elif not rest or rest[0][0] != "Pooling":
        raise UnsupportedLayoutError(f"has {f'a {rest[0][0]} module' if rest else 'nothing'} where Pooling is due")
    else:
        stated = _transformer_settings(folder, settings_in(rest.pop(0)[1] / "config.json"))
    steps = [_step(kind, folder) for kind, folder in rest]
    weights = {f"{number}.{key}": array for number, (_, own) in enumerate(steps) for key, array in own.items()}
    query, document = _prompts(about, source, name)
    stated |= {"query_prompt": query, "document_prompt": document, "dimensions": about.get("truncate_dim")}
    return Recipe(version=2, steps=[step for step, _ in steps], **stated), weights


def static_settings(tokenizer: Path) -> dict[str, Any]:
    """For a table of tokens' vectors, which has no limit of its own."""
    truncation = settings_in(tokenizer).get("truncation") or {}
    return {"window": min(truncation.get("max_length", _STATIC_WINDOW), _STATIC_WINDOW), "special_tokens": False}


def _transformer_settings(folder: Path, pooling: dict[str, Any]) -> dict[str, Any]:
    own, network = settings_in(folder / "sentence_bert_config.json"), settings_in(folder / "config.json")
    if own.get("transformer_task", "feature-extraction") != "feature-extraction":
        raise UnsupportedLayoutError(f"has the transformer_task {own['transformer_task']}")
    if "message" in own.get("modality_config", {}):
        raise UnsupportedLayoutError("needs a chat template")
    if stated := [key for key in _UNSUPPORTED_SETTINGS if own.get(key)]:
        raise UnsupportedLayoutError(f"sets {stated[0]}")
    flagged = [mode for flag, mode in _POOLING_FLAGS.items() if pooling.get(f"pooling_mode_{flag}")]
    modes = pooling.get("pooling_mode") or flagged or "mean"
    modes = [modes] if isinstance(modes, str) else modes
    if unknown := [mode for mode in modes if mode not in get_args(Pooling)]:
        raise UnsupportedLayoutError(f"pools by {unknown[0]}")
    first_position = network.get("pad_token_id", 1) + 1 if network.get("model_type") in _COUNTED_FROM_PADDING else 0
    limit = settings_in(folder / "tokenizer_config.json").get("model_max_length", _LONGEST_WINDOW)
    window = own.get("max_seq_length") or (limit if pooling else min(limit, _USUAL_WINDOW))
    positions = network.get("max_position_embeddings", -1) - first_position
    return {
        "pooling": modes if len(modes) > 1 else modes[0],
        "window": int(min(window, _LONGEST_WINDOW, positions if positions > 0 else window)),
        "pools_prompt": pooling.get("include_prompt", True),
        "lower_case": own.get("do_lower_case", False),
        "first_position": first_position,
    }


def _step(kind: str, folder: Path) -> tuple[Step, dict[str, Array]]:
    if kind not in ("Dense", "Normalize", "LayerNorm"):
        raise UnsupportedLayoutError(f"has a {kind} module")
    config = settings_in(folder / "config.json")
    for key in ("module_input_name", "module_output_name"):
        if config.get(key) not in (None, "sentence_embedding"):
            raise UnsupportedLayoutError(f"has a {kind} module that works on {config[key]}")
    if kind == "Normalize":
        return Step(kind=kind), {}
    if not (folder / "model.safetensors").is_file():
        raise UnsupportedLayoutError(f"keeps its {kind} module's weights elsewhere than in model.safetensors")
    weights = read_safetensors(folder / "model.safetensors")
    if kind == "LayerNorm":
        return Step(kind=kind), weights
    activation = config.get("activation_function", "torch.nn.Tanh")
    if not activation.startswith("torch.") or activation.rpartition(".")[2] not in ACTIVATIONS:
        raise UnsupportedLayoutError(f"has a Dense module with the activation {activation}")
    step = Step(kind="Dense", activation=activation.rpartition(".")[2], residual=config.get("use_residual", False))
    return step, weights


def _prompts(about: dict[str, Any], source: Path, name: str) -> tuple[str, str]:
    """For queries and for documents."""
    prompts = {role: prompt for role, prompt in (about.get("prompts") or {}).items() if prompt}
    document = next((prompts[role] for role in ("document", "passage", "corpus") if role in prompts), "")
    if document or "query" in prompts:
        return prompts.get("query", ""), document
    if default := prompts.get(about.get("default_prompt_name")):
        return default, default
    card = (source / "README.md").read_text("utf-8", "replace") if (source / "README.md").is_file() else ""
    names = Path(name).name, str(settings_in(source / "config.json").get("_name_or_path", ""))
    return ("query: ", "passage: ") if _E5_CARD.search(card) or any(map(_E5_NAME.search, names)) else ("", "")
