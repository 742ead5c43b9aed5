"""Presets are TOML files: a table for each, named by its id."""

import json
import tomllib
from os import PathLike
from pathlib import Path

from gymdeck.messages.catalog import Measured, PresetInfo
from gymdeck.messages.spec import RunRequest

PRESETS: dict[str, PresetInfo] = {}
FILES: list[Path] = []
MEASURED = Path(__file__).with_name("measured.json")
"""The built-in presets' figures, by id. `python -m benchmarks.presets` writes it."""
_ABOUT = ("description", "kind", "recommended", "measured", "showcase")


def register_presets(path: str | PathLike[str]) -> None:
    """Adds a file's presets to the catalog. Beside `description`, `kind`, `recommended`,
    `measured` and `showcase`, a table holds the fields of a run request."""
    FILES.append(Path(path).resolve())
    for id_, table in tomllib.loads(Path(path).read_text("utf-8-sig")).items():
        about = {key: table.pop(key) for key in _ABOUT if key in table}
        request = RunRequest.model_validate(table).model_dump(mode="json", exclude_unset=True)
        pair = {key: request.pop(key, None) for key in ("env", "algorithm")}
        defaults = {"id": id_, "description": "", "kind": "tuned", "request": request}
        PRESETS[id_] = PresetInfo.model_validate(defaults | about | pair)


def register_built_in() -> None:
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        register_presets(path)
    for id_, figures in json.loads(MEASURED.read_bytes()).items():
        if id_ in PRESETS:
            PRESETS[id_].measured = Measured.model_validate(figures)
