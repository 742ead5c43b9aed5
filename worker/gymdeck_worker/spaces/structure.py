"""Taking spaces apart, saying them in words, and writing them as JSON."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

Path = tuple[str | int, ...]
Numeric = Box | Discrete | MultiDiscrete | MultiBinary


def leaves(space: Space[Any], path: Path = ()) -> Iterator[tuple[Path, Space[Any]]]:
    if isinstance(space, Dict):
        for key, part in space.items():
            yield from leaves(part, (*path, key))
    elif isinstance(space, Tuple):
        for index, part in enumerate(space):
            yield from leaves(part, (*path, index))
    else:
        yield path, space


def choices(space: Space[Any]) -> tuple[list[int], list[int]] | None:
    """For a space of choices: the first value and the number of values of each."""
    if isinstance(space, Discrete):
        return [int(space.start)], [int(space.n)]
    if isinstance(space, MultiDiscrete):
        return space.start.ravel().tolist(), space.nvec.ravel().tolist()
    if isinstance(space, MultiBinary):
        count = int(np.prod(space.shape))
        return [0] * count, [2] * count
    return None


def is_image(space: Space[Any]) -> bool:
    return (
        isinstance(space, Box)
        and len(space.shape) >= 2
        and sorted(space.shape)[-2] >= 20
        and bool(np.all(space.low == 0))
        and (space.dtype == np.uint8 or float(space.high.max()) in (1.0, 255.0))
    )


def in_words(space: Space[Any]) -> str:
    match space:
        case Dict():
            return ", ".join(f"{key} ({in_words(part)})" for key, part in space.items())
        case Tuple():
            return ", ".join(in_words(part) for part in space)
        case Discrete():
            return f"one of {space.n:,}"
        case MultiDiscrete():
            return f"{space.nvec.size} choices"
        case MultiBinary():
            return f"{int(np.prod(space.shape))} switches"
        case Box() if is_image(space):
            return "×".join(map(str, space.shape)) + " image"
        case Box():
            count = "×".join(map(str, space.shape)) or "1"
            text = f"{count} number{'' if count == '1' else 's'}"
            if space.is_bounded() and np.ptp(space.low) == np.ptp(space.high) == 0:
                text += f" from {space.low.flat[0]:g} to {space.high.flat[0]:g}"
            return text
    return type(space).__name__


def to_json(space: Space[Any]) -> dict[str, Any]:
    match space:
        case Dict():
            return {"kind": "dict", "parts": [[key, to_json(part)] for key, part in space.items()]}
        case Tuple():
            return {"kind": "tuple", "parts": [to_json(part) for part in space]}
        case Discrete():
            return {"kind": "discrete", "n": int(space.n), "start": int(space.start)}
        case MultiDiscrete():
            return {"kind": "multi", "n": space.nvec.tolist(), "start": space.start.tolist()}
        case MultiBinary():
            return {"kind": "binary", "shape": list(space.shape)}
        case Box():
            low, high = (
                bound.flat[0].item() if np.all(bound == bound.flat[0]) else bound.tolist()
                for bound in (space.low, space.high)
            )
            dtype = str(space.dtype)
            return {"kind": "box", "low": low, "high": high, "shape": space.shape, "dtype": dtype}
    return {"kind": "other"}


def from_json(data: dict[str, Any]) -> Space[Any]:
    match data["kind"]:
        case "dict":
            return Dict([(key, from_json(part)) for key, part in data["parts"]])
        case "tuple":
            return Tuple(map(from_json, data["parts"]))
        case "discrete":
            return Discrete(data["n"], start=data["start"])
        case "multi":
            return MultiDiscrete(data["n"], start=data["start"])
        case "binary":
            return MultiBinary(data["shape"])
        case "box":
            low, high = (
                np.full(data["shape"], data[end], data["dtype"]) for end in ("low", "high")
            )
            return Box(low, high, dtype=data["dtype"])
    return Space()
