"""Settings, from `NEARKIN_*` environment variables."""

from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from app.errors import UsageError

PREFIX = "NEARKIN_"
ROOT_PATH = r"(/[A-Za-z0-9._~-]+)*"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(Path("nearkin-data"), validate_default=True)
    database_url: str | None = Field(None, repr=False)
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    workers: int = Field(1, ge=1, le=256)
    root_path: str = Field("", pattern=f"^{ROOT_PATH}$")
    max_body_mb: int = Field(64, ge=1)
    max_requests: int = Field(256, ge=1)
    log_level: Literal["info", "warning", "error"] = "info"
    build_processes: int = Field(2, ge=0)
    keep_builds: int = Field(3, ge=2)
    rebuild_after: int = Field(10_000, ge=0)

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    def folder(self, name: str = "") -> Path:
        """The data folder, or a folder in it, created for its owner alone if it is missing."""
        for folder in (self.data_dir, self.data_dir / name):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.data_dir / name

    def within(self, folder: Path) -> "Settings":
        """The same settings for another data folder, with a SQLite database of its own."""
        return self.model_copy(update={"data_dir": folder, "database_url": None})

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
