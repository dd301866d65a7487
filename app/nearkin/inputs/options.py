"""How to read files: the input flags of `nearkin index`."""

import codecs
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, ConfigDict, Field, field_validator

REMEMBERED = (
    "id_field",
    "title_field",
    "text_field",
    "answer_field",
    "date_field",
    "duplicate_field",
    "drop_field",
    "timezone",
)
"""The options that a collection keeps for later imports. The others describe one file."""


class InputOptions(BaseModel):
    """A field option that is None leaves the column to be recognised by its name; "" says that there is none."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id_field: str | None = Field(None, description="The column with the id; '' derives ids from the contents.")
    title_field: str | None = Field(None, description="The column with the title.")
    text_field: str | None = Field(None, description="The column with the text.")
    answer_field: str | None = Field(None, description="The column with the answer.")
    date_field: str | None = Field(None, description="The column with the date; '' for none.")
    duplicate_field: str | None = Field(
        None, description="The column that links a duplicate to its original, stored as the metadata key duplicate_of."
    )
    drop_field: tuple[str, ...] = Field((), description="A column that is not to be stored. May be repeated.")
    timezone: str = Field("UTC", description="The zone of times that have no offset, such as Europe/Vilnius.")
    encoding: str | None = Field(None, description="The files' encoding, such as windows-1251. Detected by default.")
    date_order: Literal["day-first", "month-first", "year-first"] | None = Field(
        None, description="How to read a date like 01/02/26, where its column does not settle it."
    )
    decimal_mark: Literal["point", "comma"] | None = Field(
        None, description="How to read a number like 1,234, where its column does not settle it."
    )
    sheet: str | None = Field(None, description="The sheet of a workbook to read. By default, all that hold documents.")
    skip_bad_rows: bool = Field(False, description="Import the rest of a file that has bad rows, and list them.")

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except ZoneInfoNotFoundError, ValueError, OSError:
            raise ValueError(f"{name!r} is not a time zone; give a name such as Europe/Vilnius or UTC") from None
        return name

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            if name is not None:
                "a".encode(codecs.lookup(name).name)
        except LookupError, ValueError:
            raise ValueError(f"{name!r} is not an encoding; give a name such as utf-8 or windows-1251") from None
        return name

    @property
    def zone(self) -> ZoneInfo:
        """The time zone that `timezone` names."""
        return ZoneInfo(self.timezone)
