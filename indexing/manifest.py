"""The manifest: what a build is, how it was made, and what its files must be."""

from pydantic import BaseModel

from indexing.options import BuildOptions

FORMAT = 1
"""Raised when a release can no longer read a build's files as they are, or analyses text differently."""

MANIFEST_FILE = "manifest.json"


class Profile(BaseModel):
    """The settings chosen for one language. `shortness` runs from 0, for articles, to 1, for one-line tickets."""

    language: str
    documents: int
    tokens: int
    median_words: float
    shortness: float
    weights: dict[str, float]
    min_df: int
    epochs: int
    term_idf_power: float
    trigram_idf_power: float
    whitening: float
    neighbours: int
    smoothing_steps: int


class Efforts(BaseModel):
    """The search depth for short and for long queries. One unit reads a few thousand postings."""

    short: float
    long: float


class Training(BaseModel):
    """When the model was trained, and on how much. A rebuild that keeps the model keeps this too."""

    change: int
    documents: int
    clustered_documents: int
    profiles: list[Profile]


class Manifest(BaseModel):
    """`change` is the last change that the build includes, and `files` maps each file to its XXH3 checksum."""

    format: int = FORMAT
    options: BuildOptions
    change: int
    documents: int
    languages: list[str]
    terms: int
    weights: dict[str, float]
    clusters: int
    next_cluster_id: int
    ann: str
    efforts: Efforts | None
    recall: float
    self_test: float
    retrained: bool
    training: Training
    seconds: float
    libraries: dict[str, str]
    files: dict[str, str]
