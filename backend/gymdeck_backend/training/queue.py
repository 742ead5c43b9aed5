"""The runs that wait for a slot, oldest first. The database holds the same."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from datetime import datetime

from gymdeck_backend.fleet.worker import Worker
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.storage import runs
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import RunRow

HOLD_SECONDS = 2


@dataclass(frozen=True, order=True)
class _Waiting:
    since: datetime
    run: str
    env: str
    algorithm: str


class Queue:
    def __init__(self, store: Store, fleet: Fleet) -> None:
        self._store = store
        self._fleet = fleet
        self._waiting: dict[str, _Waiting] = {}
        self._changed = asyncio.Event()
        self._held: str | None = None

    async def load(self) -> None:
        for row in await self._store.database.read(lambda s: runs.with_status(s, "queued")):
            self.add(row)

    def __contains__(self, run: str) -> bool:
        return run in self._waiting

    def add(self, row: RunRow) -> None:
        self._waiting[row.id] = _Waiting(row.queued_at, row.id, row.env, row.algorithm)
        self.reconsider()

    def remove(self, run: str) -> None:
        self._waiting.pop(run, None)

    def reconsider(self) -> None:
        self._changed.set()

    def waits_for(self, row: RunRow) -> str:
        if self._held:
            return self._held
        if self._fleet.able(row.env, row.algorithm):
            return "Waiting for a free slot"
        if self._fleet.ready:
            return f"Waiting for a worker that has {row.env} and {row.algorithm}"
        return "Waiting for a worker"

    async def hold(self, reason: str) -> None:
        """No run can be started for now."""
        self._held = reason
        self._store.changes.announce_all()
        await asyncio.sleep(HOLD_SECONDS)
        self._held = None

    async def assignments(
        self, free_slots: Callable[[Worker], int]
    ) -> AsyncIterator[tuple[str, Worker]]:
        """Each run that can start now, with its worker. Never ends."""
        with self._fleet.watch() as self._changed:
            while True:
                self._changed.clear()
                while assignment := self._next(free_slots):
                    yield assignment
                await self._changed.wait()

    def _next(self, free_slots: Callable[[Worker], int]) -> tuple[str, Worker] | None:
        free = sorted(filter(lambda each: free_slots(each) > 0, self._fleet.ready), key=free_slots)
        for waiting in sorted(self._waiting.values()) if free else ():
            for worker in reversed(free):
                if worker.has(waiting.env, waiting.algorithm):
                    return waiting.run, worker
        return None
