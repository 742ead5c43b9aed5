"""From an environment's observation to the array that an algorithm sees."""

from functools import reduce
from operator import getitem
from typing import Any, Literal

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Discrete

from gymdeck.messages.base import Refused
from gymdeck_worker.arrays import Array
from gymdeck_worker.spaces.structure import Numeric, choices, in_words, is_image, leaves

View = Literal["features", "coordinates"]
"""Networks want features, where a choice is one-hot. Tables want one coordinate per choice."""


class Observations:
    """An image becomes bytes of shape (channels, height, width), and all else one flat vector.
    Parts that are not numbers, such as text, are left out."""

    def __init__(self, space: Space[Any], view: View) -> None:
        self.space, self.view = space, view
        self._parts = [
            (path, leaf, choices(leaf)) for path, leaf in leaves(space) if isinstance(leaf, Numeric)
        ]
        if not self._parts:
            raise Refused.because(
                "env", f"Its observations ({in_words(space)}) hold no numbers of a fixed shape."
            )
        self.image = len(self._parts) == 1 and is_image(self._parts[0][1])
        self.continuous = any(choice is None for _, _, choice in self._parts)
        self._plain = isinstance(space, Box) and not self.image
        self._states = range(0)
        if isinstance(space, Discrete) and view == "coordinates":
            self._states = range(space.start, space.start + space.n)
        self.dtype = np.dtype(np.uint8 if self.image else np.float32)
        self.shape: tuple[int, ...]
        if self.image:
            self.shape = self._pixels(np.zeros(self._parts[0][1].shape or (), np.uint8)).shape
        else:
            width = len if view == "coordinates" else sum
            sizes = (
                width(choice[1]) if choice else int(np.prod(leaf.shape or ()))
                for _, leaf, choice in self._parts
            )
            self.shape = (sum(sizes),)

    def encode(self, observation: Any) -> Array:
        """Always a new array: some environments change and return the same one."""
        try:
            if self._plain:
                flat = np.array(observation, np.float32)
                return flat if flat.shape == self.shape else flat.reshape(self.shape)
            if self._states:
                return np.array([self._states.index(int(observation))], np.float32)
            parts = [
                self._encode_part(reduce(getitem, path, observation), leaf, choice)
                for path, leaf, choice in self._parts
            ]
            return (parts[0] if len(parts) == 1 else np.concatenate(parts)).reshape(self.shape)
        except (ValueError, TypeError, LookupError) as error:
            raise ValueError(
                f"The observation {observation!r:.200} does not fit the observation_space "
                f"{self.space!r:.200}."
            ) from error

    def ranges(self) -> list[tuple[float, float, int | None]]:
        """Of each coordinate: its bounds, and how many values it has if it is a choice."""
        ranges: list[tuple[float, float, int | None]] = []
        for _, leaf, choice in self._parts:
            if choice:
                ranges += [(-0.5, count - 0.5, count) for count in choice[1]]
            elif isinstance(leaf, Box):
                whole = not np.issubdtype(leaf.low.dtype, np.floating)
                for low, high in np.stack([leaf.low.ravel(), leaf.high.ravel()], 1).tolist():
                    if whole and high - low < 1000:
                        ranges.append((low - 0.5, high + 0.5, int(high - low) + 1))
                    else:
                        ranges.append((low, high, None))
        return ranges

    def levels(self) -> list[int | None]:
        """Of each coordinate: how many features it becomes, if it is a choice."""
        levels: list[int | None] = []
        for _, leaf, choice in self._parts:
            levels += choice[1] if choice else [None] * int(np.prod(leaf.shape or ()))
        return levels

    def from_coordinates(self, rows: Array) -> Array:
        """Rows that were encoded in the view `coordinates`, in this view."""
        if self.image or self._plain or self.view == "coordinates":
            return rows
        columns = [
            rows[:, [place]] if count is None else rows[:, [place]] == np.arange(count)
            for place, count in enumerate(self.levels())
        ]
        return np.concatenate(columns, 1, dtype=np.float32)

    def _encode_part(
        self, value: Any, leaf: Space[Any], choice: tuple[list[int], list[int]] | None
    ) -> Array:
        if choice is None:
            if not self.image:
                return np.array(value, np.float32).ravel()
            if isinstance(leaf, Box) and leaf.dtype != np.uint8:
                if not np.isfinite(value).all():
                    raise ValueError("The image holds NaN or infinity.")
                value = np.rint(np.asarray(value) * (255 / leaf.high.flat[0])).clip(0, 255)
            return self._pixels(np.asarray(value))
        values = [value] if isinstance(value, int) else np.ravel(value).tolist()
        indices = [int(each) - start for each, start in zip(values, choice[0], strict=True)]
        if not all(0 <= index < count for index, count in zip(indices, choice[1], strict=True)):
            raise ValueError("A choice is out of range.")
        if self.view == "coordinates":
            return np.array(indices, np.float32)
        hot, offset = np.zeros(sum(choice[1]), np.float32), 0
        for index, count in zip(indices, choice[1], strict=True):
            hot[offset + index] = 1
            offset += count
        return hot

    @staticmethod
    def _pixels(image: Array) -> Array:
        if image.ndim >= 3 and image.shape[-1] < min(image.shape[-3:-1]):
            image = np.moveaxis(image, -1, -3)
        return np.array(image, np.uint8, order="C").reshape(-1, *image.shape[-2:])
