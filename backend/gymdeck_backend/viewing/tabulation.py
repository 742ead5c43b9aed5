"""Columns of numbers as lines of CSV."""

from typing import Any

from numpy.typing import NDArray
from pydantic_core import to_json


def csv_lines(*columns: NDArray[Any], prefix: bytes = b"") -> bytes:
    """Each number reads back exactly. JSON's writer spells them much faster than `repr`."""
    if not len(columns[0]):
        return b""
    rows = zip(*(column.tolist() for column in columns), strict=True)
    text = to_json(rows, inf_nan_mode="constants")[2:-2]
    text = text.replace(b"NaN", b"nan").replace(b"Infinity", b"inf")
    return prefix + text.replace(b"],[", b"\n" + prefix) + b"\n"
