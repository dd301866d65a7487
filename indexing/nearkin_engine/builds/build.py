"""A build: an immutable folder that holds a model, its documents' rows and a manifest."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import ValidationError
from xxhash import xxh3_128

from nearkin_engine.builds.manifest import FORMAT, MANIFEST_FILE, Manifest
from nearkin_engine.engines import EMBEDDED, QDRANT, Engines
from nearkin_engine.errors import DamagedBuildError, UnavailableError
from nearkin_engine.model.model import Model
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.segments.segment import Segment

_CHUNK = 1 << 19


@dataclass(frozen=True)
class Build:
    folder: Path
    manifest: Manifest
    model: Model
    segment: Segment

    @classmethod
    def open(cls, folder: Path, engines: Engines = EMBEDDED) -> Self:
        """Checks every file against its checksum, then maps them."""
        manifest = check(folder)
        model = Model.load(folder)
        known_features = model.encoder.known_features
        if manifest.ann != QDRANT:
            return cls(
                folder, manifest, model, LocalSegment.load(folder, known_features, manifest.ann, manifest.efforts)
            )
        if engines.qdrant is None:
            raise UnavailableError(f"Build {folder.name} keeps its documents in Qdrant. Set NEARKIN_QDRANT_URL.")
        from nearkin_engine.qdrant.segment import QdrantSegment

        segment = QdrantSegment.load(folder, engines.qdrant, known_features)
        if not segment.is_whole(manifest.documents):
            raise _damaged(folder, "its Qdrant collection is missing or incomplete")
        return cls(folder, manifest, model, segment)


def check(folder: Path) -> Manifest:
    """The manifest, once every file that it names has been found to match its checksum."""
    manifest = _read_manifest(folder)
    for name, expected in manifest.files.items():
        if not (folder / name).is_file():
            raise _damaged(folder, f"{name} is missing")
        if checksum(folder / name) != expected:
            raise _damaged(folder, f"{name} does not match its checksum")
    return manifest


def checksum(path: Path) -> str:
    digest = xxh3_128()
    chunk = memoryview(bytearray(_CHUNK))
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(chunk):
            digest.update(chunk[:size])
    return digest.hexdigest()


def checksums(folder: Path) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): checksum(path) for path in sorted(folder.rglob("*")) if path.is_file()}


def seal(folder: Path, manifest: Manifest) -> None:
    """Writes the manifest, and waits until the whole folder is on the disk."""
    (folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    for path in (*folder.rglob("*"), folder, folder.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _read_manifest(folder: Path) -> Manifest:
    try:
        content = json.loads((folder / MANIFEST_FILE).read_bytes())
        if content["format"] != FORMAT:
            raise _damaged(folder, f"it has format {content['format']}, and this release reads format {FORMAT}")
        return Manifest.model_validate(content)
    except OSError, ValueError, LookupError, TypeError, ValidationError:
        raise _damaged(folder, f"{MANIFEST_FILE} is missing or unreadable") from None


def _damaged(folder: Path, cause: str) -> DamagedBuildError:
    return DamagedBuildError(f"Build {folder.name} cannot be used: {cause}. Run `nearkin index` to make a new one.")
