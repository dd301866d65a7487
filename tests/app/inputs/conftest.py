from pathlib import Path
from typing import NamedTuple

import pytest

from nearkin.inputs.errors import InputError
from nearkin.inputs.options import InputOptions
from nearkin.inputs.staging import stage


class Read(NamedTuple):
    documents: list
    readings: list
    report: str

    def column(self, field):
        """The values of a field, or else of a metadata key."""
        return [d._asdict()[field] if field in d._fields else d.metadata.get(field) for d in self.documents]


@pytest.fixture
def exports():
    """The folder of model-written files in the layouts of real exports."""
    return Path(__file__).parents[2] / "fixtures" / "inputs"


@pytest.fixture
def save(tmp_path):
    def save(content, name="file.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def staging(tmp_path):
    return lambda *paths, **options: stage(list(map(str, paths)), InputOptions(**options), tmp_path / "scratch")


@pytest.fixture
def read(tmp_path, save):
    """Stages a path, or contents saved under `name`."""

    def read(source, name="file.csv", remembered=frozenset(), **options):
        path = source if isinstance(source, Path) else save(source, name)
        with stage([str(path)], InputOptions(**options), tmp_path / ".scratch", remembered=remembered) as staged:
            documents = [incoming.document for batch in staged.batches() for incoming in batch]
            assert staged.count == len(documents)
            report = "\n".join(line for reading in staged.readings for line in reading.lines())
            return Read(documents, staged.readings, report)

    return read


@pytest.fixture
def refusal(read):
    """The message with which a file is refused."""

    def refusal(*arguments, **options):
        with pytest.raises(InputError) as error:
            read(*arguments, **options)
        return str(error.value)

    return refusal
