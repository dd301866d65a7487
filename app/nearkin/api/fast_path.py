"""The fast path: answers a short `similar` request with two database reads and none of the framework's routing.

It only ever succeeds. Whatever is slow or wrong it leaves to the ordinary route, which gives the same answers.
"""

import re
import time

import orjson
from pydantic import ValidationError

from nearkin import limits
from nearkin.operations import similar
from nearkin.schemas.similar import SimilarRequest
from nearkin.search.live import Head, LiveCollections
from nearkin.store import keys
from nearkin_engine.errors import NearkinError

ROUTE = "/v1/collections/{collection}/similar"
PATH = re.compile(ROUTE.replace("{collection}", f"({limits.COLLECTION_NAME})"))

_validate = SimilarRequest.__pydantic_validator__.validate_json


def answer(searchers: LiveCollections, name: str, secret: bytes | None, body: bytes) -> tuple[bytes, str | None] | None:
    """The response's body and the key's id. `secret` is None on a server that asks for no key."""
    started = time.perf_counter()
    try:
        if (found := keys.admit(searchers.database, name, secret)) is None:
            return None
        live = searchers.if_ready(Head._make(found[:4]))
        response = live and similar.answer_quickly(live, _validate(body), started)
    except ValidationError, NearkinError:
        return None
    return (orjson.dumps(response), found[4]) if response else None
