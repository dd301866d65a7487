"""Groups of duplicates."""

from typing import Annotated

from fastapi import Body

from nearkin.api import routing
from nearkin.api.routing import COLLECTION, Live, example
from nearkin.operations import duplicates
from nearkin.schemas.duplicates import Duplicates, DuplicatesRequest

router = routing.router("search")


@router.post(f"{COLLECTION}/duplicates", summary="List groups of duplicates")
def find_duplicates(
    live: Live, request: Annotated[DuplicatesRequest | None, Body(openapi_examples=example({"limit": 5}))] = None
) -> Duplicates:
    """Groups the documents that report the very same problem or event. It searches once for each allowed document."""
    return duplicates.find_groups(live, request or DuplicatesRequest())
