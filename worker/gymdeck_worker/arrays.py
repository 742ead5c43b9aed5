"""Names for NumPy data, and the file format that snapshots and checkpoints share."""

import json
from collections.abc import Iterator, Mapping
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


def in_pieces(contents: Mapping[str, Any], most_bytes: int) -> Iterator[bytes | memoryview]:
    """What `to_file` gives, without its copies of all the arrays at once."""
    arrays = {name: each for name, each in contents.items() if isinstance(each, np.ndarray)}
    header = json.loads(to_file({name: contents[name] for name in contents.keys() - arrays})[8:])
    # The widest first, which keeps each aligned.
    ordered, end = sorted(arrays.items(), key=lambda item: -item[1].itemsize), 0
    for name, array in ordered:
        kind = "BOOL" if array.dtype == bool else f"{array.dtype.kind.upper()}{8 * array.itemsize}"
        span = [end, end := end + array.nbytes]
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": span}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    yield len(text).to_bytes(8, "little") + text
    for _, array in ordered:
        data = np.ravel(array).view(np.uint8).data
        for start in range(0, len(data), most_bytes):
            yield data[start : start + most_bytes]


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
