"""The seeds of a run's episodes. Each purpose has a range of its own, above those people type."""

from typing import Literal

import numpy as np

from gymdeck_worker.learning.state import Stateful

Purpose = Literal["training", "selection", "test"]

# All below 2³¹, which some simulators cannot pass.
_RANGES = {
    "training": (4 << 28, 2 << 28),
    "selection": (6 << 28, 1 << 28),
    "test": (7 << 28, 1 << 28),
}


class Seeds(Stateful):
    saved = ["drawn"]

    def __init__(self, run_seed: int, purpose: Purpose) -> None:
        self._start, self._size = _RANGES[purpose]
        self._offset = int(np.random.default_rng([run_seed, self._start]).integers(self._size))
        self.drawn = 0

    def draw(self) -> int:
        self.drawn += 1
        return self._start + (self._offset + self.drawn) % self._size
