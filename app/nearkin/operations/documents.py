"""Reading and writing a collection's documents."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from nearkin.documents.document import Document
from nearkin.errors import invalid
from nearkin.schemas.documents import Deleted, Patch
from nearkin.store import documents
from nearkin.store.collections import Collection
from nearkin.store.database import Database


def add(database: Database, name: str, batch: Sequence[object]) -> dict[str, Any]:
    """Stores all of the documents or none, and creates the collection if it is new."""
    valid = []
    for position, given in enumerate(batch):
        try:
            valid.append(Document.model_validate(given))
        except ValidationError as error:
            raise invalid(error.errors(), f"documents[{position}]") from None
    return documents.upsert(database, name, valid)


def get(database: Database, collection: Collection, id_: str) -> dict[str, Any]:
    return documents.get(database, collection.id, id_).as_json()


def update(database: Database, collection: Collection, id_: str, patch: Patch) -> dict[str, Any]:
    edits = {name: getattr(patch, name) for name in patch.model_fields_set}
    return documents.patch(database, collection, id_, edits).as_json()


def delete(database: Database, collection: Collection, ids: Sequence[str]) -> Deleted:
    deleted = documents.delete(database, collection, ids)
    missing = [id_ for id_ in dict.fromkeys(ids) if id_ not in deleted]
    return Deleted(deleted=len(deleted), missing=len(missing), missing_ids=missing)
