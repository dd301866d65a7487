"""Reading and writing documents."""

from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Body, Path, Query, Response
from pydantic import AfterValidator, SkipValidation

from nearkin import limits
from nearkin.api import routing
from nearkin.api.routing import (
    COLLECTION,
    Db,
    Readable,
    Writable,
    WritableSandbox,
    allowed_name,
    example,
    json_response,
)
from nearkin.documents.document import Document
from nearkin.operations import documents as operations
from nearkin.operations import listing
from nearkin.schemas.documents import Deleted, Ids, Patch, StoredDocument, Written
from nearkin.schemas.listing import Listing, ListingQuery
from nearkin.store import documents

router = routing.router("documents")
_DecodedId = Annotated[str, AfterValidator(lambda id_: unquote(id_))]
_ONE = f"{COLLECTION}/documents/{{id:path}}"
_EXAMPLE = {
    "id": "T-9001",
    "title": "VPN drops",
    "text": "The VPN disconnects every ten minutes on the office Wi-Fi.",
    "date": "2026-03-01T09:30:00Z",
    "metadata": {"queue": "network"},
}
_EXAMPLES = [_EXAMPLE, {"id": "T-9002", "text": "The printer on the second floor jams."}]


def _id(shown: str) -> Any:
    return Path(description="The document's id, percent-encoded.", openapi_examples=example(shown))


@router.post(f"{COLLECTION}/documents", summary="Add or replace documents", response_model=Written)
def upsert_documents(
    name: Annotated[str, allowed_name("write", routing.SANDBOX_COLLECTION)],
    # Validated below, on this thread, since a large batch would hold up the event loop.
    batch: Annotated[
        list[SkipValidation[Document]], Body(max_length=limits.MAX_DOCUMENTS, openapi_examples=example(_EXAMPLES))
    ],
    database: Db,
) -> Response:
    """Stores all of the documents or none, and creates the collection if it is new. Needs the write role.

    A repeat of a document's last POST within 24 hours changes nothing. Only an explicit null clears a stored answer.
    Once this answers, the documents are durable and the next query on any worker sees them.
    """
    return json_response(operations.add(database, name, batch))


@router.get(f"{COLLECTION}/documents", summary="List documents", response_model=Listing)
def list_documents(
    collection: Readable, query: Annotated[ListingQuery, Query()], searchers: routing.Searchers
) -> Response:
    """Documents in the order of their ids. One that exists throughout the paging comes exactly once."""
    return json_response(listing.answer(searchers, collection, query.parsed()))


@router.post(f"{COLLECTION}/documents/delete", summary="Delete documents")
def delete_documents(
    collection: WritableSandbox, body: Annotated[Ids, Body(openapi_examples=example({"ids": ["T-9001"]}))], database: Db
) -> Deleted:
    """Deletes all of the ids that exist, in one step. Needs the write role."""
    return operations.delete(database, collection, body.ids)


@router.get(_ONE, summary="Read a document", response_model=StoredDocument)
def read_document(collection: Readable, id: Annotated[_DecodedId, _id("T-1001")], database: Db) -> Response:
    """The document as it is stored."""
    return json_response(operations.get(database, collection, id))


@router.patch(_ONE, summary="Change part of a document", response_model=StoredDocument)
def patch_document(
    collection: Writable,
    id: Annotated[_DecodedId, _id("T-1001")],
    patch: Annotated[Patch, Body(openapi_examples=example({"metadata": {"status": "solved"}}))],
    database: Db,
) -> Response:
    """Applies a JSON Merge Patch (RFC 7396) and returns the document. Needs the write role."""
    return json_response(operations.update(database, collection, id, patch))


@router.delete(_ONE, summary="Delete a document", status_code=204)
def delete_document(collection: WritableSandbox, id: Annotated[_DecodedId, _id("T-9002")], database: Db) -> None:
    """No running build, rollback or import brings it back, short of a later `as_of`. Needs the write role."""
    if not documents.delete(database, collection, [id]):
        raise documents.unknown(id)
