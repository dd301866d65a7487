"""What a build has learned about decisions, and the files that hold it. A build may have none."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from nearkin_engine.decisions.classifier import Classifier, Settings, Tables
from nearkin_engine.decisions.scoring import Duplication
from nearkin_engine.numeric.arrays import map_arrays, save_arrays

SETTINGS_FILE, ARRAYS_FILE = "decisions.json", "decisions.arrays"


class _Stored(BaseModel):
    classifiers: dict[str, Settings]
    duplication: Duplication | None


@dataclass(frozen=True)
class Learned:
    """`classifiers` are by field. `duplication` is None unless it was fitted to marked duplicates."""

    classifiers: dict[str, Classifier] = field(default_factory=dict)
    duplication: Duplication | None = None

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / SETTINGS_FILE).exists():
            return cls()
        stored = _Stored.model_validate_json((folder / SETTINGS_FILE).read_bytes())
        arrays = map_arrays(folder / ARRAYS_FILE) if stored.classifiers else {}
        classifiers = {
            name: Classifier(settings, Tables._make(arrays[f"{number}.{table}"] for table in Tables._fields))
            for number, (name, settings) in enumerate(stored.classifiers.items())
        }
        return cls(classifiers, stored.duplication)

    def save(self, folder: Path) -> None:
        arrays = {
            f"{number}.{table}": array
            for number, classifier in enumerate(self.classifiers.values())
            for table, array in classifier.tables._asdict().items()
        }
        if arrays:
            save_arrays(folder / ARRAYS_FILE, arrays)
        if arrays or self.duplication:
            settings = {name: classifier.settings for name, classifier in self.classifiers.items()}
            stored = _Stored(classifiers=settings, duplication=self.duplication)
            (folder / SETTINGS_FILE).write_text(stored.model_dump_json(), encoding="utf-8")
