"""From the paths on a command line to plain files: standard input, folders, compressed files and archives."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from dataclasses import dataclass, replace
from io import BufferedIOBase
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from nearkin.inputs.decoding import detect
from nearkin.inputs.errors import InputError
from nearkin.inputs.limits import MAX_ARCHIVE_DEPTH, MB, Budget

_COMPRESSED: dict[bytes, Callable[[IO[bytes]], BufferedIOBase]] = {
    rb"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    rb"BZh\d(?:1AY&SY|\x17rE8P)": bz2.BZ2File,
    rb"\xfd7zXZ": lzma.LZMAFile,
    # Large dumps are packed with `zstd --long=31`, and pzstd starts with a skippable frame.
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": lambda file: zstd.ZstdFile(
        file, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_BROKEN = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
    NotImplementedError,
)
_PACKED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd", ".tgz")
_ROWS_PER_FILE = 10
"""Unpacking a file costs about as much as reading this many rows."""
_SYSTEM_FILE = re.compile(r"(?:^|/)(?:\.[^/.]|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)")


@dataclass(frozen=True)
class File:
    """A plain file on disk, which may be a copy under the scratch folder."""

    name: str
    """What messages call it."""
    path: Path
    member: PurePosixPath
    """Its path within the folder or archive, or else its own name; without a suffix such as `.gz`."""
    budget: Budget
    """Shared by all that was unpacked from one file."""
    scratch: Path
    """Where a reader may write working copies."""
    inside: bool = False
    """Whether it is one of several in a folder or archive."""
    cut_at: int | None = None
    """The line at which its compressed stream broke off."""

    @property
    def suffix(self) -> str:
        """The extension, in lower case."""
        return self.member.suffix.lower()

    @property
    def is_compound(self) -> bool:
        """Whether it is in Microsoft's container format, as `.xls` and `.msg` are."""
        return self.head(4) == b"\xd0\xcf\x11\xe0"

    def ascii_head(self, size: int) -> bytes:
        """The first bytes with no byte-order mark or NUL, so that ASCII is the same in every Unicode encoding."""
        return self.head(size).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")

    def head(self, size: int = 512) -> bytes:
        """The first bytes."""
        with self.path.open("rb") as file:
            return file.read(size)


class Unpacker:
    """Finds the files that a source stands for, and writes those that need unpacking into `scratch`."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._paths = (scratch / f"file-{number}" for number in count())
        self.modified: float | None = None
        """The oldest modification time among the files on disk so far."""

    def files(self, source: str, name: str | None = None) -> Iterator[File]:
        """The source's files, in a stable order. `name` is the user's name for a file that is only a copy."""
        path = Path(source)
        if source == "-":
            yield from self._unpack(self._copied("standard input", sys.stdin.buffer))
        elif not source or not path.exists():
            raise InputError(f"{source}: no such file or folder. Check the path, or pass - to read standard input.")
        elif path.is_dir():
            for member in _walk(path):
                yield from self._unpack(self._found(str(path / member), path / member, member, inside=True))
        elif path.is_file():
            yield from self._unpack(
                self._found(name or source, path, PurePosixPath(Path(name or source).name or "file"))
            )
        else:
            with path.open("rb") as pipe:
                yield from self._unpack(self._copied(source, pipe))

    def _found(self, name: str, path: Path, member: PurePosixPath, *, inside: bool = False) -> File:
        status = path.stat()
        self.modified = min(status.st_mtime, self.modified or status.st_mtime)
        return File(name, path, member, Budget(name, status.st_size), self._scratch, inside)

    def _copied(self, name: str, stream: IO[bytes]) -> File:
        path = next(self._paths)
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return File(name, path, PurePosixPath(name), Budget(name, path.stat().st_size), self._scratch)

    def _unpack(self, file: File, depth: int = 0) -> Iterator[File]:
        if depth > MAX_ARCHIVE_DEPTH:
            raise InputError(f"{file.name}: archives are nested more than {MAX_ARCHIVE_DEPTH} deep. Unpack it first.")
        head = file.head()
        opener = next((opener for magic, opener in _COMPRESSED.items() if re.match(magic, head)), None)
        try:
            if opener:
                found = [self._decompressed(file, opener)]
            elif head.startswith((b"PK\3\4", b"PK\5\6")):
                found = self._unzipped(file)
            elif head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:100]:
                found = self._untarred(file)
            else:
                found = [file]
        except _BROKEN as error:
            if isinstance(error, OSError) and error.errno:
                raise
            raise InputError(f"{file.name} is damaged or truncated ({error}). Export or copy it again.") from None
        for inner in found:
            yield from [file] if inner is file else self._unpack(inner, depth + 1)

    def _decompressed(self, file: File, opener: Callable[[IO[bytes]], BufferedIOBase]) -> File:
        path, lines, whole_lines, cut_at = next(self._paths), 0, 0, None
        with file.path.open("rb") as raw, opener(raw) as stream, path.open("wb") as out:
            try:
                while chunk := stream.read1(2**20):
                    file.budget.spend("bytes", len(chunk))
                    file.budget.spend("lines", _lines(chunk))
                    # Held against the bytes read so far, the limit stops a large archive as soon as a small one.
                    Budget(file.name, raw.tell()).check("bytes", out.tell())
                    if b"\n" in chunk:
                        lines, whole_lines = lines + chunk.count(b"\n"), out.tell() + chunk.rindex(b"\n") + 1
                    out.write(chunk)
            except EOFError:
                if not whole_lines:
                    raise
                out.truncate(whole_lines)
                cut_at = lines + 1
        packed = file.suffix in _PACKED_SUFFIXES
        return replace(file, path=path, member=file.member.with_suffix("") if packed else file.member, cut_at=cut_at)

    def _unzipped(self, file: File) -> list[File]:
        with zipfile.ZipFile(file.path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            file.budget.spend("bytes", sum(entry.file_size for entry in entries))
            if {"[Content_Types].xml", *_WORKBOOK_PARTS}.intersection(archive.namelist()):
                return [file]
            if any(entry.flag_bits & 1 for entry in entries):
                raise InputError(f"{file.name} is protected by a password. Unpack it first.")
            # Windows writes names in the console's code page, and macOS in UTF-8, without saying so.
            unmarked = {entry: entry.filename.encode("cp437") for entry in entries if not entry.flag_bits & 0x800}
            encoding = detect(b" ".join(unmarked.values()), ("utf-8", "cp866", "cp775", "cp437")) or "utf-8"
            paths = {}
            for entry in entries:
                name = unmarked[entry].decode(encoding, "replace") if entry in unmarked else entry.filename
                with archive.open(entry) as stream:
                    paths[name.replace("\\", "/")] = self._extracted(file, stream)
        return _members(file, paths)

    def _untarred(self, file: File) -> list[File]:
        paths = {}
        with tarfile.open(file.path, "r:") as archive:
            if file.cut_at:
                raise EOFError("the archive ends early")
            for entry in archive:
                file.budget.spend("rows", 0 if entry.isfile() else _ROWS_PER_FILE)
                if entry.isfile() and (stream := archive.extractfile(entry)):
                    file.budget.spend("bytes", entry.size)
                    paths[entry.name] = self._extracted(file, stream)
        return _members(file, paths)

    def _extracted(self, archive: File, stream: IO[bytes]) -> Path:
        path = next(self._paths)
        archive.budget.spend("rows", _ROWS_PER_FILE)
        with path.open("wb") as out:
            while chunk := stream.read(MB):
                archive.budget.spend("lines", _lines(chunk))
                out.write(chunk)
        return path


def _lines(chunk: bytes) -> int:
    """The lines in a chunk, or its tags, JSON objects or tens of values if they are more."""
    return max(*map(chunk.count, b"\n\r<{["), chunk.count(b",") // 10)


def _members(archive: File, paths: dict[str, Path]) -> list[File]:
    """An archive's files, named as they would be in the folder that was packed."""
    members = {PurePosixPath(name): path for name, path in sorted(paths.items()) if not _SYSTEM_FILE.search(name)}
    tops = {member.parts[0] if len(member.parts) > 1 else "" for member in members}
    top = tops.pop() if len(tops) == 1 else ""
    if top != archive.member.stem and all(len(member.parts) <= 2 for member in members):
        top = ""
    base = archive.member if archive.inside else PurePosixPath()
    inside = archive.inside or len(members) > 1
    return [
        File(
            f"{archive.name}/{member}",
            path,
            base.joinpath(*member.parts[bool(top) :]),
            archive.budget,
            archive.scratch,
            inside,
        )
        for member, path in members.items()
    ]


def _walk(folder: Path) -> Iterator[PurePosixPath]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not _SYSTEM_FILE.search(f"{name}/"))
        for name in sorted(names):
            if not _SYSTEM_FILE.search(name) and Path(parent, name).is_file():
                yield PurePosixPath(Path(parent, name).relative_to(folder).as_posix())
