"""What the two kinds of client differ in: how an operation is carried out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO, Any, Protocol

from pydantic import BaseModel, ValidationError

from nearkin.errors import invalid


@dataclass(frozen=True, slots=True)
class Call:
    """`route` names the operation as the HTTP API does, such as `GET C/clusters/{id}`.

    `request` is a request model. Beside a `body`, which is a file or ready JSON, it is a mapping of query parameters.
    """

    route: str
    collection: str = ""
    id: str | int = ""
    request: Any = None
    body: bytes | IO[bytes] | None = None


class Backend(Protocol):
    def __call__(self, call: Call) -> bytes:
        """The result as JSON. Raises the NearkinError that the API would report."""

    def close(self) -> None: ...


def validated[Model: BaseModel](model: type[Model], fields: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise invalid(error.errors()) from None
