"""A build: an immutable folder that holds a model, its documents' rows and a manifest."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from xxhash import xxh3_128, xxh3_128_hexdigest

from nearkin_engine.builds.format import FORMAT, MANIFEST_FILE, OutdatedBuildError
from nearkin_engine.builds.format_1 import with_row_languages
from nearkin_engine.builds.manifest import Manifest
from nearkin_engine.engines import EMBEDDED, QDRANT, Engines
from nearkin_engine.errors import DamagedBuildError, NearkinError, UnavailableError
from nearkin_engine.model.model import Model
from nearkin_engine.records import LANGUAGE_FIELD, Condition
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
        with _reading_format(folder, manifest.format):
            return cls._load(folder, manifest, engines)

    @classmethod
    def _load(cls, folder: Path, manifest: Manifest, engines: Engines) -> Self:
        model = Model.load(folder)
        known_features = model.encoder.known_features
        if manifest.ann != QDRANT:
            local = LocalSegment.load(folder, known_features, manifest.ann, manifest.efforts)
            # A build that only kept a model of format 1 has its rows' languages already.
            if manifest.format == 1 and not local.count((Condition(LANGUAGE_FIELD, any_value=True),)):
                local = with_row_languages(local, model)
            return cls(folder, manifest, model, local)
        if engines.qdrant is None:
            raise UnavailableError(f"Build {folder.name} keeps its documents in Qdrant. Set NEARKIN_QDRANT_URL.")
        from nearkin_engine.qdrant.segment import QdrantSegment

        segment = QdrantSegment.load(folder, engines.qdrant, known_features)
        if not segment.is_whole(manifest.documents):
            raise _damaged(folder, "its Qdrant collection is missing or incomplete")
        return cls(folder, manifest, model, segment)


def check(folder: Path) -> Manifest:
    """The manifest, once it and every file that it names have been found to match their checksums."""
    content = _read_manifest(folder)
    with _reading_format(folder, content["format"]):
        # Format 1 has no checksum of the manifest.
        has_checksum = content["format"] == FORMAT or "checksum" in content
        if has_checksum and content.get("checksum") != _manifest_checksum(content):
            raise _damaged(folder, f"{MANIFEST_FILE} does not match its checksum")
        try:
            manifest = Manifest.model_validate(content)
        except ValueError:
            raise _unreadable(folder) from None
        for name, expected in manifest.files.items():
            if not (folder / name).is_file():
                raise _damaged(folder, f"{name} is missing")
            if checksum(folder / name) != expected:
                raise _damaged(folder, f"{name} does not match its checksum")
    return manifest


def intact_files(folder: Path, names: Iterable[str]) -> Iterator[Path]:
    """Those of the files that match their checksums, in a build that may fail `check` or be of any format."""
    for name in names:
        with suppress(DamagedBuildError, FileNotFoundError, LookupError, TypeError):
            if _read_manifest(folder)["files"][name] == checksum(folder / name):
                yield folder / name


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
    content = json.loads(manifest.model_dump_json())
    content["checksum"] = _manifest_checksum(content)
    (folder / MANIFEST_FILE).write_text(json.dumps(content, indent=1), encoding="utf-8")
    for path in (*folder.rglob("*"), folder, folder.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads((folder / MANIFEST_FILE).read_bytes())
        return content | {"format": int(content["format"])}
    except OSError, ValueError, LookupError, TypeError:
        raise _unreadable(folder) from None


def _manifest_checksum(content: dict[str, Any]) -> str:
    """Covers every field but the format, which says how the rest is to be read."""
    covered = {name: value for name, value in content.items() if name not in ("format", "checksum")}
    return xxh3_128_hexdigest(json.dumps(covered, sort_keys=True).encode())


@contextmanager
def _reading_format(folder: Path, found: int) -> Iterator[None]:
    """Failing to read another format means that the build is outdated. Only a known format can be called damaged."""
    try:
        yield
    except DamagedBuildError:
        if 1 <= found <= FORMAT:
            raise
        raise OutdatedBuildError(folder.name, found) from None
    except Exception as error:
        # A lack of memory or descriptors, or a server that is away, says nothing about the build.
        passing = isinstance(error, NearkinError | OSError | MemoryError) and not isinstance(error, FileNotFoundError)
        if found == FORMAT or passing:
            raise
        raise OutdatedBuildError(folder.name, found) from error


def _unreadable(folder: Path) -> DamagedBuildError:
    return _damaged(folder, f"{MANIFEST_FILE} is missing or unreadable")


def _damaged(folder: Path, cause: str) -> DamagedBuildError:
    return DamagedBuildError(f"Build {folder.name} cannot be used: {cause}. Run `nearkin index` to make a new one.")
