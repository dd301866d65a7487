"""Build options: the one model behind the flags, the request body and the manifest."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Normalizer = Literal["stem", "lemma", "mystem", "none"]
Ann = Literal["auto", "exact", "cells", "hnsw", "ivf", "nmslib", "qdrant"]


class RequestOptions(BaseModel):
    """The options that a request may set. None of them is a path to a program or a model."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    language: str = Field(
        "auto", pattern=r"^(auto|[a-z]{2})$", description="auto, or a two-letter code such as ru, lt or en."
    )
    normalizer: Normalizer = Field("stem", description="How a word becomes a term.")
    unknown_words: Literal["keep", "drop"] = Field(
        "keep", description="What the dense channel does with words that the lemma dictionary lacks."
    )
    fold_case: bool = Field(True, description="Ignore letter case.")
    fold_diacritics: bool = Field(True, description="Ignore diacritics, and read ё as е.")
    strip_markup: bool = Field(True, description="Keep markup, quoted replies and signatures from driving a match.")
    match_answers: bool = Field(True, description="Let answers, and the documents that share one, count in a match.")
    min_word_length: int = Field(1, ge=1, le=10, description="The tokeniser drops shorter words.")
    merge_numbers: bool = Field(True, description="Give all numbers one dense vector.")
    stop_words: Literal["keep", "drop"] = Field("keep", description="Stop words in the dense channel.")
    min_df: int | None = Field(
        None, ge=1, le=1_000_000, description="Fewest documents that give a term a dense vector; by default, chosen."
    )
    max_df: float = Field(1.0, gt=0, le=1, description="Terms in a larger share of documents get no dense vector.")
    max_terms: int = Field(200_000, ge=1, le=5_000_000, description="Most terms with a dense vector.")
    vector_size: int | None = Field(None, ge=2, le=1024, description="Doc2Vec dimensions; by default, chosen.")
    epochs: int | None = Field(None, ge=1, le=200, description="Doc2Vec epochs; by default, chosen.")
    train_words: bool = Field(False, description="Train word vectors beside the documents' (slower).")
    window: int = Field(5, ge=1, le=50, description="Context window; it matters only with word training.")
    dense_weight: float | None = Field(None, ge=0, le=1, description="Doc2Vec's weight; by default, chosen.")
    lexical_weight: float | None = Field(None, ge=0, le=1, description="Words' weight; by default, chosen.")
    subword_weight: float | None = Field(None, ge=0, le=1, description="Sub-words' weight; by default, chosen.")
    pretrained_weight: float | None = Field(None, ge=0, le=1, description="The encoder's weight; by default, chosen.")
    ann: Ann = Field("auto", description="The index that proposes candidates; auto chooses by size.")
    recall_target: float | None = Field(
        None, ge=0.5, le=1, description="The recall@10 that the search depth is set for; by default, chosen."
    )
    clusters: int | None = Field(None, ge=1, le=1000, description="Number of clusters; by default, chosen.")
    seed: int = Field(0, ge=0, lt=2**31, description="Seeds sampling, training and clustering.")
    predict: tuple[str, ...] = Field(
        (), max_length=16, description="A metadata key that each build learns to predict. Repeatable; '' for none."
    )


class BuildOptions(RequestOptions):
    """All options, including those that only the command line may set."""

    encoder: str | None = Field(None, description="A pretrained sentence encoder: auto, a hub name or a folder.")
    mystem_binary: str | None = Field(None, description="Path to the mystem program, for --normalizer mystem.")
