"""How a value that a person typed, in a flag or a spec file, is read."""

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
