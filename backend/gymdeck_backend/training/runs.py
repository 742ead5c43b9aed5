"""What people do with runs, and how a run is shown to them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC
from functools import partial

from sqlalchemy.orm import Session

from gymdeck import limits
from gymdeck.messages.runs import ResumeRequest, Run, RunPage, RunUpdate
from gymdeck.messages.spec import Plan
from gymdeck_backend.errors import Conflict, NotFound
from gymdeck_backend.fleet.jobs import Jobs
from gymdeck_backend.fleet.worker import by_id
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.storage import history, runs
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import RunRow
from gymdeck_backend.training.attempts import Attempts
from gymdeck_backend.training.forks import Forks
from gymdeck_backend.training.queue import Queue
from gymdeck_backend.training.transfers import Transfers

_DELETED_AT_ONCE = 50
"""Deleting holds up all other writes, and needs room on the disk until it is committed."""


class Runs:
    def __init__(
        self, store: Store, fleet: Fleet, jobs: Jobs, queue: Queue, attempts: Attempts
    ) -> None:
        self._store = store
        self._fleet = fleet
        self._jobs = jobs
        self._queue = queue
        self._attempts = attempts
        self.forks = Forks(store, fleet, jobs, queue, attempts)
        self.transfers = Transfers(store, attempts)

    async def get(self, run: str) -> Run:
        return self.show(await self._store.row(run))

    async def page(self, selection: runs.Selection) -> RunPage:
        rows, total = await self._store.database.read(lambda s: runs.page(s, selection))
        return RunPage(runs=[self.show(row) for row in rows], total=total)

    async def launch(self, plan: Plan, name: str | None, tags: list[str]) -> Run:
        title = name or self._default_name(plan.spec.env, plan.spec.algorithm)
        row = await self._store.database.write(lambda s: runs.create(s, plan, title, tags))
        self._queue.add(row)
        return self.show(row)

    async def update(self, run: str, update: RunUpdate) -> Run:
        """An empty name brings the default one back."""
        pace = update.model_dump(include={"max_steps_per_second"}, exclude_unset=True)

        def change(_: Session, row: RunRow) -> None:
            name = row.name if update.name is None else update.name
            tags = row.tags if update.tags is None else update.tags
            runs.label(row, name or self._default_name(row.env, row.algorithm), tags)
            row.spec = row.spec.model_copy(update=pace)

        async with self._store.lock(run):
            row = await self._store.change(run, change)
            if attempt := self._attempts.get(run):
                attempt.direct(**pace)
        return self.show(row)

    async def stop(self, run: str) -> Run:
        async with self._store.lock(run):
            if attempt := self._attempts.get(run):
                await self._store.change(run, lambda _, row: setattr(row, "stopping", True))
                attempt.direct(stop=True)
            elif run in self._queue:
                await self._store.change(run, lambda _, row: history.end(row, "stopped"))
                self._queue.remove(run)
        if attempt:
            await attempt.over.wait()
        return await self.get(run)

    async def stop_all(self, ids: Sequence[str]) -> None:
        """The queued ones first, or they would take the slots that come free."""

        async def stop(run: str) -> None:
            with suppress(NotFound):
                await self.stop(run)

        async with self._store.lock_all(ids):
            queued = [run for run in ids if run in self._queue]
            await self._store.change_all(queued, lambda _, row: history.end(row, "stopped"))
            for run in queued:
                self._queue.remove(run)
        await asyncio.gather(*(stop(run) for run in ids if self._attempts.get(run)))

    async def resume(self, run: str, request: ResumeRequest) -> Run:
        await self._fleet.settled_catalog()
        async with self._store.lock(run):
            if (attempt := self._attempts.get(run)) and attempt.failure:
                await self._attempts.store_failure(attempt)
            row = await self._store.change(run, partial(self._requeue, request))
            self._queue.add(row)
        return self.show(row)

    async def resume_all(self, stopped: Sequence[str], request: ResumeRequest) -> None:
        """All of them, or none."""
        await self._fleet.settled_catalog()
        async with self._store.lock_all(stopped):
            for row in await self._store.change_all(stopped, partial(self._requeue, request)):
                self._queue.add(row)

    async def delete(self, run: str) -> None:
        async with self._store.lock(run):
            await self._store.change(run, Session.delete)
            await self._clear_away([run])

    async def delete_all(self, ids: Sequence[str]) -> None:
        """The queued ones first, or they would take the slots that come free."""
        ids = sorted(ids, key=lambda run: run not in self._queue)
        for first in range(0, len(ids), _DELETED_AT_ONCE):
            async with self._store.lock_all(some := ids[first : first + _DELETED_AT_ONCE]):
                await self._store.change_all(some, Session.delete)
                await self._clear_away(some)

    def show(self, row: RunRow) -> Run:
        attempt = self._attempts.get(row.id) if row.status == "running" else None
        failure = attempt.failure if attempt else None
        status, activity, speed = row.status, row.activity, row.steps_per_second
        if failure:
            status, activity = "failed", None
        elif status == "queued":
            activity = self._queue.waits_for(row)
        elif row.stopping:
            activity = "Stopping"
        elif attempt and attempt.awaits_ray:
            activity = f"Waiting for Ray to start it on {attempt.needs.hardware}"
        if status != "running":
            speed = row.steps / row.seconds if row.seconds else None
        budgets = ((row.steps, row.spec.steps), (row.episodes, row.spec.episodes))
        return Run(
            id=row.id,
            name=row.name,
            tags=row.tags,
            status=status,
            activity=activity,
            stalled=bool(attempt and attempt.stalled),
            spec=row.spec,
            created_at=row.created_at.replace(tzinfo=UTC),
            steps=row.steps,
            episodes=row.episodes,
            seconds=row.seconds,
            progress=min(
                1, max((spent / budget for spent, budget in budgets if budget), default=0)
            ),
            steps_per_second=speed,
            recent_return=row.recent_return,
            score=row.score,
            final_score=row.final_score,
            solved=row.solved,
            best_snapshot=row.best_snapshot,
            latest_snapshot=row.latest_snapshot,
            error=failure or row.error,
            traceback=row.traceback,
            versions=row.versions,
            sources=row.sources,
            changed_sources=self._fleet.changed_sources(row.sources),
            parent=row.parent,
            disk_bytes=row.disk_bytes,
        )

    def _requeue(self, request: ResumeRequest, _: Session, row: RunRow) -> None:
        if row.active:
            raise Conflict(f"The run is {row.status} already. Stop it to change its budget.")
        _set_budget(row, request)
        changed = self._fleet.changed_sources(row.sources)
        if changed and not request.accept_changed_sources:
            raise Conflict(
                f"{', '.join(changed)} has changed since this run used it. Launch a new run, "
                "or resume with `accept_changed_sources` to go on with the new code."
            )
        history.end(row, "queued")
        row.queued_at, row.crashes, row.lost_workers = runs.utc_now(), 0, 0
        row.score = row.final_score = None

    async def _clear_away(self, deleted: Sequence[str]) -> None:
        for run in deleted:
            self._queue.remove(run)
            if attempt := self._attempts.get(run):
                self._attempts.drop(attempt)
        for job in self._jobs:
            if job.run in deleted:
                job.fail("The run has been deleted.")
        await asyncio.to_thread(lambda: list(map(self._store.files.remove_run, deleted)))

    def _default_name(self, env: str, algorithm: str) -> str:
        known = by_id(self._fleet.catalog.algorithms).get(algorithm)
        return f"{known.title if known else algorithm} on {env}"[: limits.NAME_CHARACTERS]


def _set_budget(row: RunRow, request: ResumeRequest) -> None:
    spent = row.now if row.status == "finished" else row.checkpoint.now
    if request.steps is None and request.episodes is None:
        if row.status == "finished":
            raise Conflict(
                f"The run has finished. To train on, give more `steps` than its {spent.step:,}, "
                f"or more `episodes` than its {spent.episode:,}."
            )
        return
    for name, budget, used in (
        ("steps", request.steps, spent.step),
        ("episodes", request.episodes, spent.episode),
    ):
        if budget is not None and budget <= used:
            raise Conflict(f"`{name}` is the total, and the run has had {used:,}. Give more.")
    changes: dict[str, object] = {"steps": request.steps, "episodes": request.episodes}
    if row.solved:
        changes["stop_when_solved"] = False
    if row.status == "finished":
        changes["stop_after_streak"] = None
    row.spec = row.spec.model_copy(update=changes)
