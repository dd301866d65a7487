"""The commonest values of a metadata key."""

from pydantic import BaseModel, ConfigDict, Field

from nearkin.schemas.tables import Tabular

MAX_VALUE_LENGTH = 200
"""A longer value is prose, and is not listed."""


class ValuesRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    key: str = Field(
        min_length=1, description="A metadata key, with or without `metadata.` before it.", examples=["queue"]
    )
    prefix: str = Field(
        "", max_length=MAX_VALUE_LENGTH, description="Only values with a word that starts with this, in any case."
    )
    limit: int = Field(20, ge=1, le=1_000, description="Most values.")


class ValueCount(BaseModel):
    value: str = Field(description="As a filter takes it. A number, true or false is spelled out.")
    documents: int = Field(description="How many of the examined documents hold it.")


class Values(Tabular):
    values: list[ValueCount] = Field(description="Commonest first. Each item of a list is a value.")
    distinct: int = Field(description="How many values match, before `limit`.")
    examined: int = Field(description="How many documents were read: all, or an even sample of a large collection.")
    documents: int = Field(description="How many the collection has.")
