"""Builds, and the jobs that make builds and run imports."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from nearkin import limits
from nearkin.schemas.imports import Account
from nearkin_engine.options import RequestOptions
from nearkin_engine.results import DuplicateReport, PredictionReport

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
JobKind = Literal["build", "import"]


class BuildInfo(BaseModel):
    id: str
    active: bool
    created_at: datetime
    documents: int
    languages: list[str]
    terms: int
    clusters: int
    ann: str
    recall: float = Field(description="Recall@10 against exact search, measured by the build.")
    unreadable: list[str] = Field([], description="The ids of documents that could not be analysed, and match nothing.")
    retrained: bool = Field(description="False if it kept the model of the build before it.")
    seconds: float
    weights: dict[str, float] = Field(description="Each channel's part in the score.")
    options: dict[str, Any] = Field(description="The build options that were set; the others had their defaults.")
    predictions: dict[str, PredictionReport] = Field({}, description="For each trained key, how well it is predicted.")
    duplicates: DuplicateReport | None = Field(None, description="Null unless it was fitted to marked duplicates.")
    outdated: bool = Field(description="Whether another release's format made it. A server then rebuilds it.")
    damage: str | None = Field(description="Why the build failed to load, if it did. An earlier one then serves.")


class JobInfo(BaseModel):
    id: str
    collection: str
    kind: JobKind = "build"
    status: Status
    stage: str | None
    progress: float = Field(description="From 0 to 1.")
    error: str | None
    error_code: str | None = Field(None, description="For a failed import, a code such as `missing_column`.")
    result: Account | None = Field(None, description="An import's account. Null in lists of jobs, and for a read key.")
    build: str | None = Field(description="The build that the job made and activated.")
    automatic: bool
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class BuildRequest(RequestOptions):
    """Build options to change. Those that are left out stay as the collection remembers them."""

    retrain: bool = Field(False, description="Train a new model even if the present one would do.")
    recluster: bool = Field(False, description="Find the clusters afresh, with new ids and no names.")


class Builds(BaseModel):
    builds: list[BuildInfo]


class JobsRequest(BaseModel):
    collection: str | None = Field(
        None, pattern=f"^{limits.COLLECTION_NAME}$", description="Only this collection's jobs."
    )
    kind: JobKind | None = Field(None, description="Only builds, or only imports.")


class Jobs(BaseModel):
    jobs: list[JobInfo]
