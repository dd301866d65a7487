"""The values that a collection's metadata holds."""

from typing import Annotated

from fastapi import Query

from nearkin.api import routing
from nearkin.api.routing import COLLECTION, Db, Readable
from nearkin.operations import values
from nearkin.schemas.values import Values, ValuesRequest

router = routing.router("collections")


class _ValuesQuery(ValuesRequest):
    key: str = Query(min_length=1, description="A metadata key.", openapi_examples=routing.example("queue"))


@router.get(f"{COLLECTION}/values", summary="List a metadata key's values")
def list_values(collection: Readable, request: Annotated[_ValuesQuery, Query()], database: Db) -> Values:
    """The commonest values, each with its number of documents. A large collection is sampled."""
    return values.commonest(database, collection, request)
