"""The quick lane: answers a short `similar` request with two database reads and none of the framework's routing.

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

_HEAD = "c.id, c.change, c.revision, c.build_id"
_WITH_KEY = f"SELECT {_HEAD}, k.collections, k.id FROM collections c, api_keys k WHERE c.name = ? AND k.digest = ?"
_WITHOUT_KEY = f"SELECT {_HEAD}, NULL, NULL FROM collections c WHERE c.name = ?"
_validate = SimilarRequest.__pydantic_validator__.validate_json


def answer(searchers: LiveCollections, name: str, secret: bytes | None, body: bytes) -> tuple[bytes, str | None] | None:
    """The response's body and the key's id. `secret` is None on a server that asks for no key."""
    started = time.perf_counter()
    try:
        if secret is None:
            rows = searchers.database.rows(_WITHOUT_KEY, (name,))
        else:
            rows = searchers.database.rows(_WITH_KEY, (name, keys.digest(secret)))
        if not rows or not keys.allows(rows[0][4], name):
            return None
        live = searchers.if_ready(Head._make(rows[0][:4]))
        response = live and similar.answer_quickly(live, _validate(body), started)
    except ValidationError, NearkinError:
        return None
    return (orjson.dumps(response), rows[0][5]) if response else None
