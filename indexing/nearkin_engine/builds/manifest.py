"""The manifest: what a build is, how it was made, and what its files must be."""

from pydantic import BaseModel

from nearkin_engine.builds.format import FORMAT
from nearkin_engine.encoders.profile import Profile
from nearkin_engine.options import BuildOptions
from nearkin_engine.results import DuplicateReport, PredictionReport
from nearkin_engine.retrieval.local import Efforts


class Training(BaseModel):
    """When the model was trained, and on how much. A rebuild that keeps the model keeps this too."""

    change: int
    documents: int
    profiles: list[Profile]


class Manifest(BaseModel):
    """`change` is the last change that the build includes, and `files` maps each file to its XXH3 checksum.

    `format` is that of the release which trained the model. A field that a later format adds has a default.
    """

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
    unreadable: list[str] = []
    training: Training
    predictions: dict[str, PredictionReport] = {}
    duplicates: DuplicateReport | None = None
    seconds: float
    libraries: dict[str, str]
    files: dict[str, str]
