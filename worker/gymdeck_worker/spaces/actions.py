"""From an algorithm's action to the one that the environment takes."""

from collections.abc import Iterator
from typing import Any, Literal, cast

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict, Discrete, Tuple

from gymdeck.messages.base import Refused
from gymdeck_worker.arrays import Array
from gymdeck_worker.spaces.structure import choices, in_words, leaves


class Actions:
    """Algorithms choose an index from 0 (`discrete`), a row of such indices (`multi`), or a row of
    numbers (`continuous`) in which -1 and 1 stand for each dimension's bounds."""

    kind: Literal["discrete", "multi", "continuous"]

    def __init__(self, space: Space[Any]) -> None:
        self.space = space
        parts = [leaf for _, leaf in leaves(space)]
        picks = [pick for part in parts if (pick := _picks(part))]
        boxes = [part for part in parts if isinstance(part, Box)]
        self.counts = [count for _, counts in picks for count in counts]
        """How many values each choice has."""
        self.bounded = all(box.is_bounded() for box in boxes)
        if len(picks) == len(parts):
            self.kind = "discrete" if len(self.counts) == 1 else "multi"
            self.size = sum(self.counts)
            """How many outputs a network needs."""
            self._starts = [start for starts, _ in picks for start in starts]
        elif len(boxes) == len(parts) and not picks:
            self.kind = "continuous"
            self._low = np.concatenate([box.low.ravel() for box in boxes]).astype(np.float64)
            self._high = np.concatenate([box.high.ravel() for box in boxes]).astype(np.float64)
            self.size = len(self._low)
            closed = np.isfinite(self._low) & np.isfinite(self._high)
            low, high = np.where(closed, self._low, -1), np.where(closed, self._high, 1)
            self._middle, self._radius = (low + high) / 2, (high - low) / 2
        else:
            raise Refused.because(
                "env",
                f"Its actions ({in_words(space)}) must be all choices or all continuous numbers.",
            )
        self.shape = {"discrete": (), "multi": (len(self.counts),)}.get(self.kind, (self.size,))
        self.dtype = np.dtype(np.float32 if self.kind == "continuous" else np.int64)
        self._simple = isinstance(space, Discrete)

    @property
    def outline(self) -> tuple[str, int, list[int]]:
        return self.kind, self.size, self.counts

    @property
    def scaling(self) -> tuple[Array, Array, Array, Array]:
        """Of continuous actions: the middle and radius that scale them, and their bounds."""
        return self._middle, self._radius, self._low, self._high

    def numbers(self, action: Array) -> Array:
        """The action in the environment's units, flat."""
        if self.kind == "continuous":
            scaled = self._middle + self._radius * action
            numbers: Array = np.minimum(np.maximum(scaled, self._low), self._high)
        else:
            numbers = np.ravel(action) + self._starts
        return numbers

    def decode(self, action: Array) -> Any:
        if self._simple:
            return int(action) + self._starts[0]
        numbers = self.numbers(action)
        if isinstance(self.space, Box):
            return numbers.astype(self.space.dtype).reshape(self.space.shape)
        return _assemble(self.space, iter(numbers))

    def read_mask(self, info: dict[str, Any]) -> Array:
        """Which outputs are allowed. Empty if `info` has no mask."""
        given = info.get("action_mask", [])
        return np.array(np.hstack(given) if isinstance(given, tuple) else given, bool).ravel()

    def random(self, rng: np.random.Generator, masks: Array | None, count: int) -> Array:
        """Uniformly random actions, among those that `masks` allow."""
        if self.kind == "continuous":
            return rng.uniform(-1, 1, (count, self.size)).astype(np.float32)
        return self.best(rng.random((count, self.size)), masks)

    def best(self, preferences: Array, masks: Array | None) -> Array:
        """For each row and choice, the allowed value that is preferred most."""
        if masks is not None:
            preferences = np.where(masks, np.nan_to_num(preferences), -np.inf)
        if self.kind == "discrete":
            return cast(Array, preferences.argmax(1))
        groups = np.split(preferences, np.cumsum(self.counts[:-1]), axis=1)
        return np.stack([group.argmax(1) for group in groups], axis=1)


def _picks(space: Space[Any]) -> tuple[list[int], list[int]] | None:
    if isinstance(space, Box) and np.issubdtype(space.low.dtype, np.integer) and space.is_bounded():
        low, high = space.low.ravel().astype(np.int64), space.high.ravel().astype(np.int64)
        return low.tolist(), (high - low + 1).tolist()
    return choices(space)


def _assemble(space: Space[Any], numbers: Iterator[Any]) -> Any:
    if isinstance(space, Dict):
        return {key: _assemble(part, numbers) for key, part in space.items()}
    if isinstance(space, Tuple):
        return tuple(_assemble(part, numbers) for part in space)
    if isinstance(space, Discrete):
        return int(next(numbers))
    shape = space.shape or ()
    return np.fromiter(numbers, space.dtype, int(np.prod(shape))).reshape(shape)
