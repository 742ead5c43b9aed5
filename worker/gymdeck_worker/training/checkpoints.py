"""Sending a run's whole state to the backend, and taking it back."""

import time
from typing import Any

from gymdeck.messages.jobs import Checkpointed, FilePart
from gymdeck.messages.runs import Moment
from gymdeck_worker.arrays import from_file, to_file
from gymdeck_worker.learning.replay import ReplayMemory
from gymdeck_worker.learning.state import Stateful
from gymdeck_worker.training.recorder import Outlet

_PART_BYTES = 4_000_000
_LEAST_SECONDS = 5
_SHARE_OF_TIME = 0.02


class Checkpoints:
    """A checkpoint is one file of state, and the chunks of the replay memory. A chunk is written
    once, and stays in every checkpoint until the memory has overwritten all of it."""

    def __init__(
        self, outlet: Outlet, attempt: int, run: Stateful, memory: ReplayMemory | None
    ) -> None:
        self._outlet, self._attempt, self._run, self._memory = outlet, attempt, run, memory
        self._chunks: list[tuple[str, int, int]] = []
        self._written = 0
        self._due = time.monotonic() + _LEAST_SECONDS

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._due

    def save(self, now: Moment) -> None:
        if memory := self._memory:
            saved_until = self._chunks[-1][2] if self._chunks else 0
            self._chunks = [chunk for chunk in self._chunks if chunk[2] > memory.oldest]
            for start, stop in memory.spans(saved_until, _PART_BYTES):
                self._chunks.append((self._write("memory", memory.chunk(start, stop)), start, stop))
        # Chunks cost the same however often they are written, so only this sets the interval.
        began = time.monotonic()
        contents = {"seconds": now.seconds, "chunks": self._chunks, **self._run.state("run.")}
        files = [self._write("state", contents), *(name for name, _, _ in self._chunks)]
        self._outlet.send(Checkpointed(now=now, files=files))
        ended = time.monotonic()
        self._due = ended + max(_LEAST_SECONDS, (ended - began) / _SHARE_OF_TIME)

    def load(self, files: list[str]) -> float:
        """Returns how many seconds the run had trained for."""
        (name,) = (name for name in files if name.startswith("state-"))
        contents = from_file(self._outlet.fetch(name))
        self._run.restore(contents, "run.")
        self._chunks = [(name, start, stop) for name, start, stop in contents["chunks"]]
        for name, start, _ in self._chunks:
            assert self._memory
            self._memory.load_chunk(start, from_file(self._outlet.fetch(name)))
        return float(contents["seconds"])

    def _write(self, kind: str, contents: dict[str, Any]) -> str:
        self._written += 1
        name = f"{kind}-{self._attempt}-{self._written}.safetensors"
        data = to_file(contents)
        for offset in range(0, len(data), _PART_BYTES):
            self._outlet.send(
                FilePart(name=name, offset=offset), data[offset : offset + _PART_BYTES]
            )
        return name
