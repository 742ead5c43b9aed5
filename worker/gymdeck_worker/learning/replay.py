"""Replay memory that stores each observation, and each frame of a stack, once."""

import math
from collections.abc import Iterator

import numpy as np

from gymdeck_worker.arrays import Array, Arrays
from gymdeck_worker.learning.state import Stateful
from gymdeck_worker.learning.task import Task, Transitions

_NONE = -1


class ReplayMemory(Stateful):
    """A ring of arrivals. Each holds an observation, the number of the arrival before it in its
    episode, and the action and reward that led here. An episode's first has no arrival before it.

    An arrival never changes, so a checkpoint writes only the new ones: see `chunk`.
    """

    saved = ["added", "_latest", "_failures"]

    def __init__(self, task: Task, capacity: int, copies: int) -> None:
        self.capacity, self._stack = capacity, task.stack
        depth, *rest = task.observations.shape
        self._depth = depth // task.stack
        layout = {
            "frame": ((self._depth, *rest), task.observations.dtype),
            "previous": ((), np.dtype(np.int64)),
            "action": (task.actions.shape, task.actions.dtype),
            "reward": ((), np.dtype(np.float32)),
            "terminated": ((), np.dtype(bool)),
            "mask": ((task.actions.size if task.masked else 0,), np.dtype(bool)),
        }
        self.row_bytes = sum(math.prod(shape) * dtype.itemsize for shape, dtype in layout.values())
        task.reserve("params.memory_size", "The replay memory", capacity * (self.row_bytes + 8))
        self._columns = {
            name: np.zeros((capacity, *shape), dtype) for name, (shape, dtype) in layout.items()
        }
        self._next = np.zeros(capacity, np.int64)
        """The number of the arrival that follows, or 0, which follows nothing."""
        self.added = 0
        self._latest = [_NONE] * copies
        self._failures: list[int] = []

    @property
    def oldest(self) -> int:
        return max(0, self.added - self.capacity)

    def add(self, step: Transitions, keep_failures: int = 0) -> None:
        """`keep_failures` of the newest terminal transitions are saved from being overwritten."""
        for row, copy in enumerate(step.copies):
            if step.first[row]:
                self._latest[copy] = self._append(step.observations[row], _NONE)
            self._latest[copy] = self._append(
                step.next_observations[row],
                self._latest[copy],
                step.actions[row],
                step.rewards[row],
                step.terminated[row],
                True if step.next_masks is None else step.next_masks[row],
            )
            if keep_failures:
                if step.terminated[row]:
                    self._failures = [*self._failures, self._latest[copy]][-keep_failures:]
                self._failures = [self._rescue(number) for number in self._failures]

    def sample(self, rng: np.random.Generator, count: int, steps: int, gamma: float) -> Arrays:
        """Random transitions that span up to `steps` steps each. `discounts` is the weight of the
        value of `next_observations`: zero after a termination, but not at a time limit."""
        columns = self._columns
        numbers = rng.integers(self.oldest, self.added, count)
        observations, whole = self._gather(columns["previous"][numbers % self.capacity])
        while len(again := np.flatnonzero(~whole)):
            numbers[again] = rng.integers(self.oldest, self.added, len(again))
            before = columns["previous"][numbers[again] % self.capacity]
            observations[again], whole[again] = self._gather(before)

        places = numbers % self.capacity
        actions, rewards = columns["action"][places], columns["reward"][places]
        discounts = np.full(count, gamma, np.float32)
        for _ in range(steps - 1):
            following = self._next[places]
            goes_on = following > 0
            numbers = np.where(goes_on, following, numbers)
            places = numbers % self.capacity
            rewards += goes_on * discounts * columns["reward"][places]
            discounts[goes_on] *= gamma
        batch = {
            "observations": observations,
            "actions": actions,
            "rewards": rewards,
            "discounts": discounts * ~columns["terminated"][places],
            "next_observations": self._gather(numbers)[0],
        }
        if columns["mask"].size:
            batch["next_masks"] = columns["mask"][places]
        return batch

    def spans(self, start: int, most_bytes: int) -> Iterator[tuple[int, int]]:
        """The arrivals from `start` on that are still held, in pieces."""
        rows = max(1, most_bytes // self.row_bytes)
        for first in range(max(start, self.oldest), self.added, rows):
            yield first, min(first + rows, self.added)

    def chunk(self, start: int, stop: int) -> Arrays:
        places = np.arange(start, stop) % self.capacity
        return {name: column[places] for name, column in self._columns.items()}

    def load_chunk(self, start: int, chunk: Arrays) -> None:
        """Call it after `restore`, for each chunk."""
        numbers = start + np.arange(len(chunk["previous"]))
        held = numbers >= self.oldest
        for name, column in self._columns.items():
            column[numbers[held] % self.capacity] = chunk[name][held]
        linked = chunk["previous"] >= self.oldest
        self._next[chunk["previous"][linked] % self.capacity] = numbers[linked]

    def _append(self, observation: Array, previous: int, *outcome: object) -> int:
        number, place = self.added, self.added % self.capacity
        self.added += 1
        frames, befores, actions, rewards, ends, masks = self._columns.values()
        frames[place], befores[place] = observation[-self._depth :], previous
        actions[place], rewards[place], ends[place], mask = outcome or (0, 0, False, True)
        if masks.size:
            masks[place] = mask
        self._next[place] = 0
        if previous >= self.oldest:
            self._next[previous % self.capacity] = number
        return number

    def _gather(self, numbers: Array) -> tuple[Array, Array]:
        """The observations of these arrivals, and whether each is still held in full."""
        places = numbers % self.capacity
        whole = numbers >= self.oldest
        if self._stack == 1:
            return self._columns["frame"].take(places, 0), whole
        stack = [places]
        for _ in range(self._stack - 1):
            before = self._columns["previous"][places]
            whole &= (before == _NONE) | (before >= self.oldest)
            places = np.where(before == _NONE, places, before % self.capacity)
            stack.insert(0, places)
        frames = self._columns["frame"][np.stack(stack, axis=1)]
        return frames.reshape(len(numbers), -1, *frames.shape[3:]), whole

    def _rescue(self, number: int) -> int:
        """Adds a transition again, with the frames that it needs, if it is about to be lost."""
        margin = (self._stack + 2) * (len(self._latest) + len(self._failures))
        if number > self.added - self.capacity + margin:
            return number
        chain = [number]
        while len(chain) <= self._stack:
            before = int(self._columns["previous"][chain[0] % self.capacity])
            if before < self.oldest:
                break
            chain.insert(0, before)
        rows = [self.chunk(each, each + 1) for each in chain]
        # Where the episode began earlier, the first copy points to a place that is long gone.
        previous = _NONE if rows[0]["previous"][0] == _NONE else _NONE - 1
        for row in rows:
            frame, _, *outcome = (column[0] for column in row.values())
            previous = self._append(frame, previous, *outcome)
        return previous
