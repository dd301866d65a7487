"""What an experiment is asked to do. The commands' flags are made from these models."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from nearkin_engine.evaluation.results import Method, Metric, Setting, TrainOn
from nearkin_engine.options import Normalizer

Settings = dict[str, Setting]
METHODS: tuple[Method, ...] = get_args(Method)


def _apart(values: Any) -> Any:
    parts = (part for value in values for part in (value.split(",") if isinstance(value, str) else [value]))
    return list(dict.fromkeys(part.strip() if isinstance(part, str) else part for part in parts))


_COMMAS = BeforeValidator(_apart)


def _values(description: str) -> Any:
    return Field((), description=f"{description} Separate values with commas.")


class Plan(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    k: int = Field(10, ge=1, le=1000, description="Hits to judge for each query.")
    max_documents: int = Field(12_000, ge=10, le=1_000_000, description="A larger collection is sampled.")


class EvaluationPlan(Plan):
    methods: Annotated[tuple[Method, ...], _COMMAS] = _values(f"Any of {', '.join(METHODS)}; by default, all.")
    sample_size: Annotated[tuple[Annotated[int, Field(ge=4)], ...], _COMMAS] = _values(
        "Documents in each balanced sample that is clustered; by default, 1500."
    )
    repeats: int = Field(5, ge=1, le=1000, description="Samples of each size.")
    categories: int | None = Field(None, ge=2, description="How many of the largest labels to sample from.")
    train_on: TrainOn = Field(
        "split", description="What the models that cluster learn from: the training split, all documents or the sample."
    )


class TuningPlan(Plan):
    max_documents: int = Field(5000, ge=10, le=1_000_000, description="A larger collection is sampled.")
    metric: Metric = Field("ndcg", description="What the winner is best at; mcc needs labels.")
    search: Literal["auto", "grid", "stepwise"] = Field(
        "auto", description="Every combination, or one setting at a time; auto is grid if values are given."
    )


class Grid(BaseModel):
    """The values to try. Their ranges are those of the build options, which check them."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    vector_size: Annotated[tuple[int, ...], _COMMAS] = _values("Doc2Vec dimensions to try.")
    epochs: Annotated[tuple[int, ...], _COMMAS] = _values("Doc2Vec epochs to try.")
    window: Annotated[tuple[int, ...], _COMMAS] = _values("Windows to try with word training; 0 is without it.")
    normalizer: Annotated[tuple[Normalizer, ...], _COMMAS] = _values("Normalisers to try.")
    max_terms: Annotated[tuple[int, ...], _COMMAS] = _values("Vocabulary caps to try.")
    dense_weight: Annotated[tuple[float, ...], _COMMAS] = _values("Weights of Doc2Vec to try.")
    lexical_weight: Annotated[tuple[float, ...], _COMMAS] = _values("Weights of words to try.")
    subword_weight: Annotated[tuple[float, ...], _COMMAS] = _values("Weights of sub-words to try.")
    pretrained_weight: Annotated[tuple[float, ...], _COMMAS] = _values("Weights of the encoder to try.")


def options_for(settings: Settings) -> dict[str, Any]:
    """Build options. A window means nothing without word training, so it switches that on, and 0 switches it off."""
    options: dict[str, Any] = dict(settings)
    if "window" in options:
        options["train_words"] = options["window"] != 0
        if not options["train_words"]:
            del options["window"]
    return options
