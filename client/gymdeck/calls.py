"""What the client's methods are made of."""

import os
import re
import shutil
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import TypeAdapter, ValidationError

from gymdeck import __version__
from gymdeck.connection import Connection
from gymdeck.errors import GymdeckError
from gymdeck.values import given

Answer = TypeVar("Answer")


class Calls:
    _connection: Connection
    url: str

    def _get(self, kind: type[Answer], path: str, **query: Any) -> Answer:
        return self._read(kind, self._connection.request("GET", f"/api{path}", **query))

    def _post(self, kind: type[Answer], path: str, body: object) -> Answer:
        return self._read(kind, self._connection.request("POST", f"/api{path}", body))

    def _read(self, kind: type[Answer], answer: bytes) -> Answer:
        try:
            return TypeAdapter(kind).validate_json(answer)
        except ValidationError as error:
            raise GymdeckError(
                f"{self.url} does not answer as Gymdeck {__version__} does. Check the address, "
                "and that the server has the same version.",
                HTTPStatus.NOT_ACCEPTABLE,
            ) from error

    def _save(self, file: str | os.PathLike[str], path: str, **query: Any) -> Path:
        target = Path(file).expanduser()
        # An archive may not fit the memory, and a broken download must leave the old file.
        with (
            self._connection.stream("GET", f"/api{path}", params=given(**query)) as response,
            TemporaryFile() as whole,
        ):
            whole.writelines(response.iter_bytes())
            whole.seek(0)
            with target.open("wb") as saved:
                shutil.copyfileobj(whole, saved)
        return target


def id_of(thing: object, kind: str) -> str:
    """Takes a `run`, `experiment` or `sweep`, its id, or its link."""
    # A link may end in a view, or in a token.
    address = re.split("[?#]", str(getattr(thing, "id", thing)).strip())[0]
    name = address.rpartition(f"/{kind}s/")[2].removesuffix("/")
    if not name.strip("."):
        raise GymdeckError(f"There is no {kind} {name!r}.", 404)
    return name


def path_of(thing: object, kind: str) -> str:
    return f"/{kind}s/{quote(id_of(thing, kind), safe='')}"
