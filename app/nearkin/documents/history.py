"""What is remembered of a document's earlier writes, so that a later one does not undo them by accident."""

from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal, Self

import orjson

from nearkin.documents.document import Stored
from nearkin.documents.fields import METADATA_PREFIX

OWN_FIELDS = ("title", "text", "answer", "date")
EMPTY = ""
"""The digest of a field that has no value."""

Fields = dict[str, Any]
"""A document's values by name: `title`, `text`, `answer`, `date` and `metadata.KEY`. An empty field is left out."""

_MOST_VALUES = 8


def flatten(document: Stored | None) -> Fields:
    if document is None:
        return {}
    own = {name: value for name in OWN_FIELDS if (value := getattr(document, name)) is not None}
    return own | {METADATA_PREFIX + key: value for key, value in document.metadata.items()}


def assemble(id_: str, fields: Fields) -> Stored:
    """The inverse of `flatten`."""
    metadata = {name.removeprefix(METADATA_PREFIX): fields[name] for name in sorted(fields) if name not in OWN_FIELDS}
    return Stored(id_, fields.get("title"), fields.get("text"), fields.get("answer"), fields.get("date"), metadata)


def digest(value: object) -> str:
    """A short hash of a JSON value. Databases hold these, so the method never changes."""
    return blake2b(orjson.dumps(value, option=orjson.OPT_SORT_KEYS), digest_size=8).hexdigest()


def digest_of(fields: Fields, name: str) -> str:
    return digest(fields[name]) if name in fields else EMPTY


def differs(first: Fields, second: Fields, name: str) -> bool:
    """Compared as JSON, in which 1, 1.0 and true are three values."""
    if isinstance(value := first.get(name), str):
        return value != second.get(name)
    return (name in first) != (name in second) or digest_of(first, name) != digest_of(second, name)


@dataclass(slots=True)
class History:
    """The default is that of a document which only `nearkin index` has written. Values are kept as digests."""

    written_at: float | None = None
    """The last write over HTTP, in epoch seconds."""
    source: Literal["file", "upload"] | None = "file"
    """What has imported the document, if anything has. A file outranks an upload."""
    written: dict[str, list[str]] = field(default_factory=dict)
    """The fields whose value was written over HTTP, each with the values that imports are known to have had for it."""
    patched: dict[str, str] = field(default_factory=dict)
    """The fields whose value comes from a PATCH, each with the value that it had before."""
    post: str | None = None
    """The digest of the last POST, which was at `posted_at`."""
    posted_at: float = 0.0

    @classmethod
    def load(cls, document: Stored | None, written_at: float | None, stored: str | None) -> Self:
        """With no `document`, only `written_at` and `source` are sure to be right."""
        if written_at is None:
            return cls()
        if stored is None:
            # Schema 0001 recorded only the time, so any of the fields may have been written over HTTP.
            return cls(written_at, None, {name: [] for name in flatten(document)})
        return cls(written_at, *orjson.loads(stored))

    def dump(self) -> str | None:
        """All but `written_at`, which has a column of its own."""
        if self.written_at is None:
            return None
        return orjson.dumps((self.source, self.written, self.patched, self.post, self.posted_at)).decode()

    def note_imported(self, name: str, value: str) -> None:
        """Record that an import had this value for a field that stays as it was written over HTTP."""
        if value not in self.written[name]:
            self.written[name] = [*self.written[name], value][-_MOST_VALUES:]

    def release(self, name: str) -> None:
        """Record that the field's value now comes from an import."""
        self.written.pop(name, None)
        self.patched.pop(name, None)
