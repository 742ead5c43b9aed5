"""Sending a run's whole state to the backend, and taking it back."""

import time
from typing import Any

from gymdeck.messages.jobs import Checkpointed, FilePart
from gymdeck.messages.runs import Moment
from gymdeck_worker.arrays import from_file, in_pieces
from gymdeck_worker.learning.replay import ReplayMemory
from gymdeck_worker.learning.state import Stateful
from gymdeck_worker.training.recorder import Outlet

_PART_BYTES = 4_000_000
_SMALL_BYTES = 500_000
_FIRST_SECONDS = 1
"""Soon, so that a run that is interrupted again and again still gets further."""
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
        self._due = time.monotonic() + _FIRST_SECONDS
        self._saves = 0

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._due or self._outlet.directive.saves != self._saves

    def save(self, now: Moment) -> None:
        self._saves = self._outlet.directive.saves
        if self._memory:
            self._save_memory(self._memory)
        # Chunks cost the same however often they are written, so only this sets the interval.
        began = time.monotonic()
        contents = {"seconds": now.seconds, "chunks": self._chunks, **self._run.state("run.")}
        files = [self._write("state", contents), *(name for name, _, _ in self._chunks)]
        self._outlet.send(Checkpointed(now=now, files=files))
        ended = time.monotonic()
        self._due = ended + max(_LEAST_SECONDS, (ended - began) / _SHARE_OF_TIME)

    def load_state(self, files: list[str]) -> float:
        """Returns how many seconds the run had trained for."""
        (name,) = (name for name in files if name.startswith("state-"))
        contents = from_file(self._outlet.fetch(name))
        self._run.restore(contents, "run.")
        self._chunks = [(name, start, stop) for name, start, stop in contents["chunks"]]
        return float(contents["seconds"])

    def load_memory(self) -> None:
        for name, start, _ in self._chunks:
            assert self._memory
            self._memory.load_chunk(start, from_file(self._outlet.fetch(name)))

    def _save_memory(self, memory: ReplayMemory) -> None:
        chunks = self._chunks = [chunk for chunk in self._chunks if chunk[2] > memory.oldest]
        # A small last chunk is written again, or a slow run would gather thousands of files.
        if chunks and (chunks[-1][2] - chunks[-1][1]) * memory.row_bytes < _SMALL_BYTES:
            chunks.pop()
        for start, stop in memory.spans(chunks[-1][2] if chunks else 0, _PART_BYTES):
            chunks.append((self._write("memory", memory.chunk(start, stop)), start, stop))

    def _write(self, kind: str, contents: dict[str, Any]) -> str:
        self._written += 1
        name = f"{kind}-{self._attempt}-{self._written}.safetensors"
        offset, part = 0, bytearray()
        for piece in in_pieces(contents, _PART_BYTES):
            if len(part) >= _PART_BYTES:
                self._outlet.send(FilePart(name=name, offset=offset), bytes(part))
                offset, part = offset + len(part), bytearray()
            part += piece
        self._outlet.send(FilePart(name=name, offset=offset), bytes(part))
        return name
