"""Presets are TOML files: a table for each, named by its id."""

import tomllib
from os import PathLike
from pathlib import Path

from gymdeck.messages.catalog import PresetInfo
from gymdeck.messages.spec import RunRequest

PRESETS: dict[str, PresetInfo] = {}
FILES: list[Path] = []


def register_presets(path: str | PathLike[str]) -> None:
    """Adds a file's presets to the catalog. Beside `description`, `kind` and `showcase`, a table
    holds the fields of a run request."""
    FILES.append(Path(path).resolve())
    for id_, table in tomllib.loads(Path(path).read_text("utf-8-sig")).items():
        about = {key: table.pop(key) for key in ("description", "kind", "showcase") if key in table}
        request = RunRequest.model_validate(table).model_dump(mode="json", exclude_unset=True)
        pair = {key: request.pop(key, None) for key in ("env", "algorithm")}
        defaults = {"id": id_, "description": "", "kind": "tuned", "request": request}
        PRESETS[id_] = PresetInfo.model_validate(defaults | about | pair)


def register_built_in() -> None:
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        register_presets(path)
