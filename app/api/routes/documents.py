"""Reading and writing documents."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import closing
from typing import Annotated, Any

from fastapi import Body, Path, Query, Response
from pydantic import BaseModel, ConfigDict, Field, JsonValue, SkipValidation, ValidationError
from starlette.convertors import PathConvertor, register_url_convertor

from app import limits
from app.api import routing
from app.api.routing import COLLECTION, Db, Readable, Writable, allowed_name, example, json_response
from app.documents import Document
from app.errors import UsageError, invalid
from app.search.request import DocumentId
from app.store import documents


class _AnyId(PathConvertor):
    """An id may hold slashes and line breaks. The `path` convertor would read "a\\n" as "a"."""

    regex = r"[\s\S]+"


register_url_convertor("any_id", _AnyId())
router = routing.router("documents")
_ONE = f"{COLLECTION}/documents/{{id:any_id}}"
_EXAMPLE = {
    "id": "T-9001",
    "title": "VPN drops",
    "text": "The VPN disconnects every ten minutes on the office Wi-Fi.",
    "date": "2026-03-01T09:30:00Z",
    "metadata": {"queue": "network"},
}


def _id(shown: str) -> Any:
    return Path(description="The document's id, percent-encoded.", openapi_examples=example(shown))


class StoredDocument(BaseModel):
    id: str
    title: str | None
    text: str | None
    answer: str | None
    date: str | None = Field(description="A time in UTC, or a bare date.")
    metadata: dict[str, Any]


class Page(BaseModel):
    documents: list[StoredDocument]
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page; null on the last.")


class Written(BaseModel):
    added: int
    updated: int
    unchanged: int
    ids: list[str] = Field(description="The documents' ids in the order given, derived ones included.")


class Patch(BaseModel):
    """A field that is absent stays, one that is null is removed, and `metadata` is merged key by key."""

    model_config = ConfigDict(extra="forbid")

    id: DocumentId | None = Field(None, description="If given, it must be the document's own.")
    title: str | None = None
    text: str | None = None
    answer: str | None = None
    date: str | None = None
    metadata: dict[str, JsonValue] | None = None


class Ids(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ids: list[DocumentId] = Field(max_length=limits.MAX_DOCUMENTS)


class Deleted(BaseModel):
    deleted: int
    missing: int = Field(description="How many of the ids named no document.")
    missing_ids: list[str]


@router.post(f"{COLLECTION}/documents", summary="Add or replace documents", response_model=Written)
def upsert_documents(
    name: Annotated[str, allowed_name("write")],
    # Validated below, on this thread, since a large batch would hold up the event loop.
    batch: Annotated[
        list[SkipValidation[Document]], Body(max_length=limits.MAX_DOCUMENTS, openapi_examples=example([_EXAMPLE]))
    ],
    database: Db,
) -> Response:
    """Stores all of the documents or none, and creates the collection if it is new. Needs the write role.

    Once this answers, the documents are durable and the next query on any worker sees them.
    """
    valid = []
    for position, given in enumerate(batch):
        try:
            valid.append(Document.model_validate(given))
        except ValidationError as error:
            raise invalid(error.errors(), f"documents[{position}]") from None
    return json_response(documents.upsert(database, name, valid))


@router.get(f"{COLLECTION}/documents", summary="List documents", response_model=Page)
def list_documents(
    collection: Readable,
    database: Db,
    cursor: Annotated[str | None, Query(description="The `next_cursor` of the page before.")] = None,
    limit: Annotated[
        int, Query(ge=1, le=limits.MAX_PAGE, description="A page of long documents may be shorter.")
    ] = 100,
) -> Response:
    """Documents in the order of their ids. One that exists throughout the paging comes exactly once."""
    page: list[dict[str, Any]] = []
    room, more = limits.MAX_PAGE_BYTES, False
    with closing(documents.scan(database, collection.id, _after(cursor), limit + 1)) as scan:
        for document, size in scan:
            if more := (len(page) == limit or room <= 0):
                break
            page.append(document.as_json())
            room -= size
    following = urlsafe_b64encode(page[-1]["id"].encode()).decode().rstrip("=") if more else None
    return json_response({"documents": page, "next_cursor": following})


def _after(cursor: str | None) -> str:
    try:
        return urlsafe_b64decode(f"{cursor}==").decode().replace("\0", "") if cursor else ""
    except ValueError:
        raise UsageError("cursor: pass the `next_cursor` of the page before, unchanged.") from None


@router.post(f"{COLLECTION}/documents/delete", summary="Delete documents")
def delete_documents(
    collection: Writable, body: Annotated[Ids, Body(openapi_examples=example({"ids": ["T-9001"]}))], database: Db
) -> Deleted:
    """Deletes all of the ids that exist, in one step. Needs the write role."""
    deleted = documents.delete(database, collection, body.ids)
    missing = [id_ for id_ in dict.fromkeys(body.ids) if id_ not in deleted]
    return Deleted(deleted=len(deleted), missing=len(missing), missing_ids=missing)


@router.get(_ONE, summary="Read a document", response_model=StoredDocument)
def read_document(collection: Readable, id: Annotated[str, _id("T-1001")], database: Db) -> Response:
    """The document as it is stored."""
    return json_response(documents.get(database, collection.id, id).as_json())


@router.patch(_ONE, summary="Change part of a document", response_model=StoredDocument)
def patch_document(
    collection: Writable,
    id: Annotated[str, _id("T-1001")],
    patch: Annotated[Patch, Body(openapi_examples=example({"metadata": {"status": "solved"}}))],
    database: Db,
) -> Response:
    """Applies a JSON Merge Patch (RFC 7396) and returns the document. Needs the write role."""
    edits = {name: getattr(patch, name) for name in patch.model_fields_set}
    return json_response(documents.patch(database, collection, id, edits).as_json())


@router.delete(_ONE, summary="Delete a document", status_code=204)
def delete_document(collection: Writable, id: Annotated[str, _id("T-1002")], database: Db) -> None:
    """The document never returns: not from a running build, a rollback or an older export. Needs the write role."""
    if not documents.delete(database, collection, [id]):
        raise documents.unknown(id)
