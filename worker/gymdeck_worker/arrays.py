"""Names for NumPy data, and the file format that snapshots and checkpoints share."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]

FORMAT = 1


def to_file(contents: Mapping[str, Any]) -> bytes:
    """Safetensors holding the arrays of `contents`, with all else as JSON in its metadata."""
    arrays = {
        name: np.asarray(value, order="C")
        for name, value in contents.items()
        if isinstance(value, np.ndarray)
    }
    rest = {name: value for name, value in contents.items() if name not in arrays}
    # One entry only: the library writes several in a different order each time.
    return safetensors.numpy.save(
        arrays, {"gymdeck": json.dumps({"format": FORMAT, "contents": rest})}
    )


def from_file(data: bytes) -> dict[str, Any]:
    try:
        arrays = safetensors.numpy.load(data)
        # The library gives the metadata of files on disk only.
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        metadata = json.loads(header["__metadata__"]["gymdeck"])
        version, rest = int(metadata["format"]), metadata["contents"]
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise ValueError("This file was not written by Gymdeck, or is damaged.") from error
    if version > FORMAT:
        raise ValueError(f"This file has format {version}. Upgrade Gymdeck to open it.")
    return {**rest, **arrays}
