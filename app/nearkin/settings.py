"""Settings, from `NEARKIN_*` environment variables."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from nearkin.errors import UsageError
from nearkin_engine.engines import Engines, QdrantServer
from nearkin_engine.errors import MissingExtraError

PREFIX = "NEARKIN_"
ROOT_PATH = r"(/[A-Za-z0-9._~-]+)*"
_EXTRAS = {
    "build_store": ("obstore", "s3"),
    "dask_scheduler": ("distributed", "dask"),
    "qdrant_url": ("qdrant_client", "qdrant"),
}
"""The settings that reach beyond this machine, each with its library and the extra that installs it."""
_URL = r"^https?://[\w.:\[\]-]+(/[\w.~/-]*)?$"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(Path("nearkin-data"), validate_default=True)
    database_url: str | None = Field(None, repr=False)
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    workers: int = Field(1, ge=1, le=256)
    root_path: str = Field("", pattern=f"^{ROOT_PATH}$")
    max_body_mb: int = Field(64, ge=1)
    max_import_mb: int = Field(4096, ge=1)
    max_requests: int = Field(256, ge=1)
    log_level: Literal["info", "warning", "error"] = "info"
    build_processes: int = Field(2, ge=0)
    keep_builds: int = Field(3, ge=2)
    rebuild_after: int = Field(10_000, ge=0)
    build_store: str | None = None
    s3_endpoint: str | None = Field(None, pattern=_URL)
    s3_region: str = Field("us-east-1", pattern=r"^[\w-]+$")
    s3_access_key_id: str | None = Field(None, repr=False)
    s3_secret_access_key: str | None = Field(None, repr=False)
    dask_scheduler: str | None = Field(None, pattern=r"^((tcp|tls)://)?[\w.:\[\]-]+:\d+$")
    qdrant_url: str | None = Field(None, pattern=_URL)
    qdrant_api_key: str | None = Field(None, repr=False)
    qdrant_shards: int = Field(6, ge=1)
    qdrant_replicas: int = Field(2, ge=1)

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    @field_validator("build_store")
    @classmethod
    def _folder_or_bucket(cls, place: str | None) -> str | None:
        if place is None or re.fullmatch(r"s3://[\w.-]+(/[\w-][\w.-]*)*/?", place):
            return place
        if "://" in place:
            raise ValueError("give a folder, or s3://BUCKET or s3://BUCKET/PREFIX")
        return str(cls._absolute(Path(place)))

    @property
    def engines(self) -> Engines:
        url = self.qdrant_url
        qdrant = QdrantServer(url, self.qdrant_api_key, self.qdrant_shards, self.qdrant_replicas) if url else None
        return Engines(self.dask_scheduler, qdrant)

    def require_extras(self) -> None:
        """Raise now what a server would otherwise meet only when it first needs a library."""
        for name, (library, extra) in _EXTRAS.items():
            if getattr(self, name) and not find_spec(library):
                raise MissingExtraError(PREFIX + name.upper(), extra)

    def folder(self, name: str = "") -> Path:
        """The data folder, or a folder in it, created for its owner alone if it is missing."""
        for folder in (self.data_dir, self.data_dir / name):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.data_dir / name

    def within(self, folder: Path) -> Settings:
        """The same settings for another data folder, with a SQLite database of its own and nothing shared."""
        return self.model_copy(update={"data_dir": folder, "database_url": None, **dict.fromkeys(_EXTRAS)})

    def environment(self) -> dict[str, str]:
        """The variables that give another process these settings."""
        return {PREFIX + name.upper(): "" if value is None else str(value) for name, value in self}


def load_settings(**flags: object) -> Settings:
    """The environment's settings, overridden by those flags that are not None."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{PREFIX}{str(first['loc'][0]).upper()} or its flag is wrong: {first['msg']}.") from None
