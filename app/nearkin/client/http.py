"""Carries out operations on a running server."""

from contextlib import suppress
from urllib.parse import quote, urlencode

import orjson
import urllib3
from pydantic import BaseModel

from nearkin.client.backend import Call
from nearkin.errors import ServiceError, UsageError, error_of
from nearkin_engine.errors import NearkinError, UnavailableError


class Http:
    """Safe to share between threads."""

    def __init__(self, url: str, key: str | None, timeout: float, retries: int) -> None:
        if not url.startswith(("http://", "https://")):
            raise UsageError("The server's address must start with http:// or https://.")
        self._url = url.rstrip("/")
        key = (key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise UsageError("The key holds characters that no key has. Pass what `nearkin keys create` printed.")
        self._pool = urllib3.PoolManager(
            maxsize=16,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=urllib3.Timeout(connect=min(10, timeout), read=timeout),
            # A request that got no answer may have been carried out, so only one that was refused is repeated.
            retries=urllib3.Retry(
                retries,
                read=False,
                status_forcelist=[503],
                allowed_methods=None,
                backoff_factor=0.1,
                raise_on_status=False,
            ),
        )

    def __call__(self, call: Call) -> bytes:
        method, path = call.route.replace(" C", " /v1/collections/{collection}").split()
        # A bare dot would be taken for a step in the path.
        address = self._url + path.format(collection=call.collection, id=quote(str(call.id), "").replace(".", "%2E"))
        body, query = call.body, call.request
        if isinstance(call.request, BaseModel) and method == "GET":
            query = call.request.model_dump(mode="json", exclude_unset=True)
        elif isinstance(call.request, BaseModel):
            body, query = call.request.model_dump_json(exclude_unset=True).encode(), None
        if query:
            given = {name: orjson.dumps(value) if isinstance(value, dict) else value for name, value in query.items()}
            address += "?" + urlencode({name: value for name, value in given.items() if value is not None}, doseq=True)
        try:
            response = self._pool.request(method, address, body=body, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            raise UnavailableError(
                f"The server did not answer: {cause}. Check its address, and that it runs."
            ) from None
        if response.status >= 300:
            raise _failure(response)
        return response.data

    def close(self) -> None:
        self._pool.clear()


def _failure(response: urllib3.BaseHTTPResponse) -> NearkinError:
    with suppress(ValueError, LookupError, TypeError):
        problem = orjson.loads(response.data)
        return error_of(response.status, problem["code"], problem["detail"])
    message = f"The answer was {response.status} {response.reason}, and did not come from nearkin. Check the address."
    return UnavailableError(message) if response.status >= 500 else ServiceError(message, "unexpected_response")
