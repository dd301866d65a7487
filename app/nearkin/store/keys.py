"""API keys. Only a key's digest is stored; with 256 random bits, a quick hash is as safe as a slow one."""

import secrets
import time
from collections.abc import Sequence
from hashlib import sha256
from typing import Literal, NamedTuple, get_args

from sqlalchemy import delete, insert, or_

from nearkin.errors import ForbiddenError, NotFoundError
from nearkin.schemas.collections import check_collection_name
from nearkin.store.database import Database
from nearkin.store.schema import api_keys
from nearkin.store.statements import Row

Role = Literal["read", "write", "admin"]
_RANK = {role: rank for rank, role in enumerate(get_args(Role))}


class Key(NamedTuple):
    """`collections` holds names joined by spaces, or None for all."""

    id: str
    name: str
    role: Role
    collections: str | None
    created_at: float

    def sees(self, collection: str) -> bool:
        return allows(self.collections, collection)

    def require(self, role: Role, collection: str | None = None) -> None:
        if _RANK[self.role] < _RANK[role]:
            raise ForbiddenError(
                f"This needs the {role} role, and the key has {self.role}. Make one: nearkin keys create --role {role}"
            )
        if collection is not None and not self.sees(collection):
            raise ForbiddenError(f"The key is limited to other collections. Use a key that allows {collection!r}.")


ANYONE = Key("", "", "admin", None, 0.0)
"""The caller of a server that asks for no key."""

_SELECT = f"SELECT {', '.join(Key._fields)} FROM api_keys"
_HEAD = "c.id, c.change, c.revision, c.build_id"
_WITH_KEY = f"SELECT {_HEAD}, k.id, k.collections FROM collections c, api_keys k WHERE c.name = ? AND k.digest = ?"
_WITHOUT_KEY = f"SELECT {_HEAD}, NULL, NULL FROM collections c WHERE c.name = ?"


def admit(database: Database, collection: str, secret: bytes | None) -> Row | None:
    """In one read: a collection's id, change, revision and build, and the id of the key, if that may read it.

    `secret` is None on a server that asks for no key.
    """
    if secret is None:
        rows = database.rows(_WITHOUT_KEY, (collection,))
    else:
        rows = database.rows(_WITH_KEY, (collection, digest(secret)))
    return rows[0] if rows and allows(rows[0][5], collection) else None


def allows(scope: str | None, collection: str) -> bool:
    return scope is None or collection in scope.split()


def digest(secret: bytes) -> bytes:
    return sha256(secret).digest()


def create(database: Database, role: Role, names: Sequence[str] = (), name: str = "") -> tuple[Key, str]:
    """A new key and its secret, which cannot be had again. The secret starts with the key's id."""
    scope = " ".join(sorted({check_collection_name(each) for each in names})) or None
    key = Key(f"nk_{secrets.token_hex(4)}", name, role, scope, time.time())
    secret = f"{key.id}_{secrets.token_hex(32)}"
    with database.write() as connection:
        connection.execute(insert(api_keys).values(**key._asdict(), digest=digest(secret.encode())))
    return key, secret


def find(database: Database, secret: bytes) -> Key | None:
    rows = database.rows(f"{_SELECT} WHERE digest = ?", (digest(secret),))
    return Key._make(rows[0]) if rows else None


def every(database: Database) -> list[Key]:
    return [Key._make(row) for row in database.rows(f"{_SELECT} ORDER BY created_at")]


def revoke(database: Database, id_or_secret: str) -> str:
    """Remove a key, and return its id. Workers keep no keys in memory, so the next request is refused."""
    named = or_(api_keys.c.id == id_or_secret, api_keys.c.digest == digest(id_or_secret.encode()))
    with database.write() as connection:
        revoked: str | None = connection.scalar(delete(api_keys).where(named).returning(api_keys.c.id))
    if revoked is None:
        raise NotFoundError("There is no such key. `nearkin keys list` shows their ids.", "key_not_found")
    return revoked
