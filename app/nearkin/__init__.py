"""Similar-document search for news and support tickets.

    with nearkin.open("nearkin-data") as client:
        print(client.collection("support").similar("the VPN keeps dropping").hits)

Importing this loads nothing else. Each name is loaded when it is first used.
"""

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nearkin.client.client import Client as Client
    from nearkin.client.collection import Collection as Collection
    from nearkin.errors import ConflictError as ConflictError
    from nearkin.errors import ForbiddenError as ForbiddenError
    from nearkin.errors import NotFoundError as NotFoundError
    from nearkin.errors import TooLargeError as TooLargeError
    from nearkin.errors import UnauthorizedError as UnauthorizedError
    from nearkin.errors import UsageError as UsageError
    from nearkin_engine.errors import NearkinError as NearkinError
    from nearkin_engine.errors import UnavailableError as UnavailableError

_MODULES = {
    "Client": "nearkin.client.client",
    "Collection": "nearkin.client.collection",
    "ConflictError": "nearkin.errors",
    "ForbiddenError": "nearkin.errors",
    "NearkinError": "nearkin.errors",
    "NotFoundError": "nearkin.errors",
    "TooLargeError": "nearkin.errors",
    "UnauthorizedError": "nearkin.errors",
    "UnavailableError": "nearkin.errors",
    "UsageError": "nearkin.errors",
}


def open(data_dir: str | PathLike[str] | None = None, *, database_url: str | None = None) -> Client:
    """A client that works in this process, on a data folder. What is not given comes from the `NEARKIN_*` settings."""
    from nearkin.client.client import Client
    from nearkin.client.embedded import Embedded
    from nearkin.settings import load_settings

    return Client(Embedded(load_settings(data_dir=data_dir, database_url=database_url)))


def connect(url: str, key: str | None = None, *, timeout: float = 300, retries: int = 5) -> Client:
    """A client of a running server. It waits `timeout` seconds for an answer, and repeats a request that gets 503."""
    from nearkin.client.client import Client
    from nearkin.client.http import Http

    return Client(Http(url, key, timeout, retries))


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'nearkin' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)
