"""The values that a person gives, in a flag, a call or a spec file."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

_SCIENTIFIC = re.compile(r"[+-]?[\d_.]+[eE]\+?\d{1,2}")


def read_value(text: str) -> Any:
    """The JSON value or Python literal that `text` spells, or else the text."""
    text = text.strip()
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            # The round trip turns tuples into lists, and rejects sets, bytes and infinities.
            value = json.loads(json.dumps(read(text), allow_nan=False))
            return int(value) if _SCIENTIFIC.fullmatch(text) and value.is_integer() else value
    return text


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
