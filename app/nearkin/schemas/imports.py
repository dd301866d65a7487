"""The account of an import."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from nearkin.schemas.documents import StoredDocument


class Counts(BaseModel):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = Field(0, description="Rows that gave no document; `files` lists them.")
    spared: int = Field(0, description="Documents left as they are, since the import would undo a write over HTTP.")
    deleted: int = 0
    kept_deleted: int = Field(0, description="Of the spared, those that were deleted by id and need `as_of` to return.")
    kept_edits: int = Field(
        0, description="Documents, spared or updated, in which a field keeps the value that was written over HTTP."
    )


class FileColumn(BaseModel):
    name: str = Field(description="As the options `id_field`, `text_field` and the others take it.")
    examples: list[str] = Field(description="Its first few values, shortened.")


class FileAccount(BaseModel):
    """How one file, sheet or folder was read."""

    model_config = ConfigDict(extra="allow")

    source: str
    form: str = Field(description="Its format, such as CSV.")
    encoding: str | None
    columns: list[FileColumn] = Field([], description="Every column, in the file's order. Only in a dry run.")
    fields: dict[str, str] = Field(description="The column that each of id, title, text, answer and date comes from.")
    metadata: list[str] = Field(description="The columns that become metadata.")
    dropped: list[str] = Field(description="The columns that are not stored.")
    notes: list[str]
    rows: int
    skipped: int
    skipped_rows: list[dict[str, str]] = Field(description="The first of them, each with `where` and `reason`.")


class Account(Counts):
    """What an import did or, in a dry run, would do. That of a failed import has `files` as far as they were read."""

    dry_run: bool = False
    notes: list[str] = Field([], description="What was spared or kept, and how to let the file win.")
    files: list[FileAccount] = []
    options: dict[str, Any] = Field({}, description="The input options in force, the remembered ones included.")
    first_documents: list[StoredDocument] = Field([], description="Only in a dry run.")
    build_job: str | None = Field(None, description="The id of the build job that `build` asked for.")
