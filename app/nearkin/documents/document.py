"""A document, and the rules that it obeys whether it comes over HTTP or from a file."""

import math
import re
import unicodedata
from datetime import tzinfo
from functools import lru_cache
from hashlib import blake2b
from typing import Annotated, Any, NamedTuple, Self

import orjson
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, field_validator, model_validator

from nearkin.documents import dates

MAX_ID_LENGTH = 512
MAX_TEXT_LENGTH = 10_000_000
"""Characters in each of the title, the text, the answer, and the metadata as a whole."""
MAX_METADATA_KEYS = 2_000
MAX_METADATA_VALUES = 100_000
MAX_METADATA_DEPTH = 32
MAX_KEY_LENGTH = 512

_SPACES = re.compile(r"\s+")
_BLANK = re.compile(r"[\s\0]*+")


class NotUnicodeError(ValueError):
    """Text with a lone surrogate, which no database can store."""


class Stored(NamedTuple):
    """A valid document with its id and canonical date. An absent or blank field is None."""

    id: str
    title: str | None
    text: str | None
    answer: str | None
    date: str | None
    metadata: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        """The document as it is exported and served."""
        return self._asdict()


def normalize_key(key: str) -> str:
    """A metadata key in the one spelling that files, requests and filters share. Folding twice changes nothing."""
    return _cached_normalize(key) if len(key) <= MAX_KEY_LENGTH else _normalize(key)


def _normalize(key: str) -> str:
    folded = unicodedata.normalize("NFD", key.replace("\0", "")).casefold()
    return _SPACES.sub("_", unicodedata.normalize("NFC", folded).strip())


_cached_normalize = lru_cache(maxsize=4096)(_normalize)


def _storable(value: str, what: str) -> str:
    if not value.isascii():
        try:
            # Of the encodings that refuse surrogates, this is the quickest.
            value.encode("utf-16")
        except UnicodeEncodeError:
            raise NotUnicodeError(f"{what} holds half of a surrogate pair, which is not valid Unicode") from None
    return value.replace("\0", "") if "\0" in value else value


def clean_text(value: str | None, what: str) -> str | None:
    """The text less any NUL, or None if it is blank. Raises ValueError, as all the checks here do."""
    if not value:
        return None
    if len(value) > MAX_TEXT_LENGTH:
        raise ValueError(f"{what} has {len(value):,} characters, and the limit is {MAX_TEXT_LENGTH:,}; split it")
    value = _storable(value, what)
    return value if value and not value.isspace() else None


def clean_id(value: object) -> str | None:
    """An id as a string; a number is taken as its digits."""
    if value is None:
        return None
    if type(value) is float and math.isfinite(value):
        if abs(value) > 2**53:
            raise ValueError(f"the id {value} has lost digits as a number; give it as text")
        value = str(int(value) if value.is_integer() else value)
    elif type(value) is int:
        value = str(value)
    if not isinstance(value, str):
        raise ValueError("the id must be a string or a number")
    if len(value) > MAX_ID_LENGTH:
        raise ValueError(f"the id has {len(value):,} characters, and the limit is {MAX_ID_LENGTH}")
    cleaned = clean_text(value, "the id")
    if cleaned is None:
        raise ValueError("the id is blank; leave it out to have one derived")
    return cleaned


def clean_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """Metadata with folded, sorted keys. An integer past 64 bits becomes its digits."""
    if len(metadata) > MAX_METADATA_KEYS:
        raise ValueError(f"the metadata has {len(metadata):,} keys, and the limit is {MAX_METADATA_KEYS:,}")
    room = [MAX_METADATA_VALUES, MAX_TEXT_LENGTH]
    cleaned: dict[str, Any] = {}
    for key, value in metadata.items():
        folded = _clean_key(key)
        if folded in cleaned:
            raise ValueError(f"two metadata keys both fold to {folded!r}; rename one")
        cleaned[folded] = _clean_value(value, room, 1)
    if room[1] < 0:
        raise ValueError(f"the metadata has more than {MAX_TEXT_LENGTH:,} characters")
    return dict(sorted(cleaned.items())) if len(cleaned) > 1 else cleaned


@lru_cache(maxsize=4096)
def _clean_key(key: str) -> str:
    folded = _storable(normalize_key(key), "a metadata key")
    if not 0 < len(folded) <= MAX_KEY_LENGTH or len(key) > 4 * MAX_KEY_LENGTH:
        raise ValueError(f"a metadata key must have 1 to {MAX_KEY_LENGTH} characters")
    return folded


def _clean_value(value: Any, room: list[int], depth: int) -> Any:
    """`room` counts down the values and the characters that the metadata may still have."""
    if isinstance(value, str):
        room[1] -= len(value)
        return value if value.isprintable() else _storable(value, "the metadata")
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else str(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError("the metadata holds NaN or Infinity, which JSON does not allow; use null")
        return value
    if value is None:
        return None
    if depth > MAX_METADATA_DEPTH:
        raise ValueError(f"the metadata is nested more than {MAX_METADATA_DEPTH} levels deep")
    room[0] -= len(value)
    if room[0] < 0:
        raise ValueError(f"the metadata has more than {MAX_METADATA_VALUES:,} values")
    if isinstance(value, dict):
        return {_clean_value(key, room, depth): _clean_value(item, room, depth + 1) for key, item in value.items()}
    return [_clean_value(item, room, depth + 1) for item in value]


def derive_id(title: str | None, text: str | None, date: str | None) -> str:
    """The id of a document that came without one. Stored collections rely on it, so it never changes."""
    return blake2b(orjson.dumps((title, text, date)), digest_size=12).hexdigest()


def without_blank_answer(given: dict[str, Any]) -> dict[str, Any]:
    """Templates put "" where a ticket has no answer yet. That is no answer, and must not clear one as null does."""
    answer = given.get("answer")
    if isinstance(answer, str) and _BLANK.fullmatch(answer):
        return {name: value for name, value in given.items() if name != "answer"}
    return given


class Document(BaseModel):
    """A ticket or an article. It needs a `text` or a `title`."""

    model_config = ConfigDict(extra="forbid")

    id: Annotated[str | None, BeforeValidator(clean_id, json_schema_input_type=str | float | None)] = Field(
        None,
        description=f"Up to {MAX_ID_LENGTH} characters; a number is taken as its digits. "
        "Without one, it is derived from the title, text and date.",
    )
    title: str | None = Field(None, description="Matched on.")
    text: str | None = Field(None, description=f"Matched on. Up to {MAX_TEXT_LENGTH:,} characters.")
    answer: str | None = Field(
        None,
        description="Shown with a hit, and matched on with less weight than the text. "
        "Left out or blank, the stored answer stays; null clears it.",
    )
    date: str | None = Field(
        None, description="An ISO 8601 date or time. A time with no offset is in the collection's time zone."
    )
    metadata: dict[str, JsonValue] = Field(
        default_factory=dict, description="Values to filter on. Keys are case-folded, with spaces as underscores."
    )

    @property
    def clears_answer(self) -> bool:
        return self.answer is None and "answer" in self.model_fields_set

    @model_validator(mode="before")
    @classmethod
    def _drop_blank_answer(cls, given: object) -> object:
        return without_blank_answer(given) if isinstance(given, dict) else given

    @field_validator("title", "text", "answer")
    @classmethod
    def _clean_text(cls, value: str | None) -> str | None:
        return clean_text(value, "the value")

    @field_validator("date")
    @classmethod
    def _check_date(cls, value: str | None) -> str | None:
        if value and (dates.parse(value) is None or not "0001-01-03" < value < "9999-12-30"):
            raise ValueError("the date must be ISO 8601, such as 2026-03-01 or 2026-03-01T09:30:00Z")
        return value or None

    @field_validator("metadata", mode="before")
    @classmethod
    def _clean_metadata(cls, value: object) -> object:
        if value is None:
            return {}
        return clean_metadata(value) if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _needs_words(self) -> Self:
        if self.title is None and self.text is None:
            raise ValueError("a document needs a text or a title")
        return self


def to_stored(document: Document, zone: tzinfo) -> Stored:
    """The document as it is stored: with an id, and its time in UTC."""
    date = dates.canonical(document.date, zone) if document.date else None
    id_ = document.id or derive_id(document.title, document.text, date)
    return Stored(id_, document.title, document.text, document.answer, date, document.metadata)
