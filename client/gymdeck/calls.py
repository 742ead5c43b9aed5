"""What the client's methods are made of."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import TypeAdapter

from gymdeck.connection import Connection, given
from gymdeck.errors import GymdeckError

Answer = TypeVar("Answer")


class Calls:
    _connection: Connection
    url: str

    def _get(self, kind: type[Answer], path: str, **query: Any) -> Answer:
        return TypeAdapter(kind).validate_json(
            self._connection.request("GET", f"/api{path}", **query)
        )

    def _post(self, kind: type[Answer], path: str, body: object) -> Answer:
        return TypeAdapter(kind).validate_json(
            self._connection.request("POST", f"/api{path}", body)
        )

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
    name = str(getattr(thing, "id", thing)).strip().rpartition(f"/{kind}s/")[2].partition("?")[0]
    if not name.strip("."):
        raise GymdeckError(f"There is no {kind} {name!r}.", 404)
    return name


def path_of(thing: object, kind: str) -> str:
    return f"/{kind}s/{quote(id_of(thing, kind), safe='')}"
