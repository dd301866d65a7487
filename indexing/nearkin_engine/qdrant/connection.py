"""Reaching Qdrant, and its failures as the engine's own."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from nearkin_engine.engines import QdrantServer, collection_name
from nearkin_engine.errors import MissingExtraError, UnavailableError

try:
    from qdrant_client import QdrantClient
    from qdrant_client import models as models
    from qdrant_client.common.client_exceptions import QdrantException
    from qdrant_client.http.exceptions import ApiException, UnexpectedResponse
except ImportError:
    raise MissingExtraError("Qdrant", "qdrant") from None

_TIMEOUT_SECONDS = 60


@contextmanager
def reaching(server: QdrantServer) -> Iterator[QdrantClient]:
    """This process's client. Whatever Qdrant fails at or refuses in the block is raised as UnavailableError."""
    try:
        yield _client(server.url, server.api_key)
    except (ApiException, QdrantException) as error:
        # The body of a refusal may quote what was sent.
        cause = (
            f"it answered {error.status_code} {error.reason_phrase}" if isinstance(error, UnexpectedResponse) else error
        )
        raise UnavailableError(
            f"Qdrant is not available: {cause}. Check that it runs, and NEARKIN_QDRANT_URL and NEARKIN_QDRANT_API_KEY."
        ) from None


def drop(server: QdrantServer, build_id: str) -> None:
    """Removes a build's collection, if there is one."""
    with reaching(server) as client:
        if client.collection_exists(collection_name(build_id)):
            client.delete_collection(collection_name(build_id))


@cache
def _client(url: str, api_key: str | None) -> QdrantClient:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Api key is used with an insecure connection")
        # With no port given, the URL's own or its scheme's is used.
        return QdrantClient(url, port=None, api_key=api_key, timeout=_TIMEOUT_SECONDS, check_compatibility=False)
