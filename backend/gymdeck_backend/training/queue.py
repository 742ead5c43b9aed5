"""The runs that wait for a slot, in the order of `queued_at`. The database holds the same."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import update
from sqlalchemy.orm import Session

from gymdeck_backend.errors import Conflict
from gymdeck_backend.fleet.needs import Needs
from gymdeck_backend.fleet.worker import Worker
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.storage import history, runs
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import RunRow

HOLD_SECONDS = 2
_INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True)
class _Waiting:
    since: datetime
    needs: Needs
    suspect: bool


class Queue:
    def __init__(self, store: Store, fleet: Fleet) -> None:
        self._store = store
        self._fleet = fleet
        self._waiting: dict[str, _Waiting] = {}
        self._changed = asyncio.Event()
        self._moving = asyncio.Lock()
        self._held: str | None = None

    async def load(self) -> None:
        for row in await self._store.database.read(lambda s: runs.with_status(s, "queued")):
            self.add(row)

    def __contains__(self, run: str) -> bool:
        return run in self._waiting

    def in_order(self) -> list[str]:
        return sorted(self._waiting, key=lambda run: (self._waiting[run].since, run))

    def add(self, row: RunRow) -> None:
        self._waiting[row.id] = _Waiting(row.queued_at, Needs.of(row.spec), history.is_suspect(row))
        self.reconsider()

    def remove(self, run: str) -> None:
        self._waiting.pop(run, None)

    def reconsider(self) -> None:
        self._changed.set()

    async def move(self, run: str, position: int) -> None:
        def store(session: Session) -> None:
            for each, since in times.items():
                session.execute(update(RunRow).where(RunRow.id == each).values(queued_at=since))

        async with self._moving:
            row = await self._store.row(run)
            if run not in self:
                raise Conflict(f"The run is {row.status}. Only a queued one can be moved.")
            times = self._times_for(run, position)
            await self._store.database.write(store)
            for each in times.keys() & self._waiting.keys():
                self._waiting[each] = replace(self._waiting[each], since=times[each])

    def waits_for(self, row: RunRow) -> str:
        if self._held:
            return self._held
        needs = Needs.of(row.spec)
        if self._free_worker(needs, history.is_suspect(row)):
            return "Starting"
        if able := [worker for worker in self._fleet.ready if worker.can_train(needs)]:
            if any(worker.has_room(needs) for worker in able):
                return "Waiting for its turn to be tried, as its last workers were lost"
            return f"Waiting for a free slot{' with a GPU' if needs.gpu else ''}"
        if not self._fleet.ready:
            return "Waiting for a worker"
        if self._fleet.able(needs.env, needs.algorithm):
            return f"Waiting for a worker with {needs.hardware}"
        return f"Waiting for a worker that has {needs.env} and {needs.algorithm}"

    async def hold(self, reason: str) -> None:
        """No run can be started for now."""
        self._held = reason
        self._store.changes.announce_all()
        await asyncio.sleep(HOLD_SECONDS)
        self._held = None

    async def assignments(self) -> AsyncIterator[tuple[str, Worker]]:
        """Each run that can start now, with its worker. Never ends."""
        with self._fleet.watch() as self._changed:
            while True:
                self._changed.clear()
                if assignment := self._next():
                    while assignment:
                        yield assignment
                        assignment = self._next()
                    # Those who are left were shown as starting while a slot was free.
                    for run in self._waiting:
                        self._store.changes.announce(run)
                await self._changed.wait()

    def _next(self) -> tuple[str, Worker] | None:
        hopeless = set()
        for run in self.in_order() if any(each.free_slots for each in self._fleet.ready) else ():
            waiting = self._waiting[run]
            if (wish := (waiting.needs, waiting.suspect)) not in hopeless:
                if worker := self._free_worker(*wish):
                    return run, worker
                hopeless.add(wish)
        return None

    def _free_worker(self, needs: Needs, suspect: bool) -> Worker | None:
        """A GPU's slots are taken last. Suspects are kept apart, so that the guilty one shows."""
        free = (
            worker
            for worker in self._fleet.ready
            if worker.has_room(needs)
            and worker.can_train(needs)
            and not (suspect and worker.suspects)
        )
        return max(free, key=lambda worker: (not worker.gpus, worker.free_slots), default=None)

    def _times_for(self, run: str, position: int) -> dict[str, datetime]:
        """New times for the run, and for as few of those behind it as must make way."""
        others = [each for each in self.in_order() if each != run]
        if not others:
            return {}
        ahead, behind = others[: position - 1], others[position - 1 :]
        if not ahead:
            return {run: self._waiting[behind[0]].since - _INSTANT}
        times = {run: (last := self._waiting[ahead[-1]].since + _INSTANT)}
        for each in behind:
            if self._waiting[each].since > last:
                break
            times[each] = last = last + _INSTANT
        return times
