"""Listing, describing and removing collections."""

from typing import Annotated

from nearkin.api import routing
from nearkin.api.routing import COLLECTION, Caller, Db, Readable, allowed_collection
from nearkin.operations import descriptions
from nearkin.schemas.collections import CollectionInfo, Collections
from nearkin.store import collections
from nearkin.store.collections import Collection

router = routing.router("collections")


@router.get("/v1/collections", summary="List collections")
def list_collections(database: Db, key: Caller) -> Collections:
    """The collections that the key may read, by name."""
    return descriptions.listing(database, key)


@router.get(COLLECTION, summary="Describe a collection")
def read_collection(collection: Readable, database: Db) -> CollectionInfo:
    """Its count, metadata keys, options, active build, and the changes since that build."""
    return descriptions.describe(database, collection)


@router.delete(COLLECTION, summary="Remove a collection", status_code=204)
def remove_collection(
    collection: Annotated[Collection, allowed_collection("admin", routing.SANDBOX_COLLECTION)], database: Db
) -> None:
    """Removes its documents, builds and jobs for good. Needs the admin role."""
    collections.remove(database, collection)
