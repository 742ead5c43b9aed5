"""What people do with a sweep, and how it is shown to them."""

import asyncio
from contextlib import suppress
from datetime import UTC

from sqlalchemy import delete, select, update

from gymdeck import limits
from gymdeck.messages.runs import ResumeRequest
from gymdeck.messages.sweeps import Sweep, SweepHead, Trial
from gymdeck_backend.concurrency import Background
from gymdeck_backend.errors import NotFound
from gymdeck_backend.experiments.comparing.comparisons import Comparisons
from gymdeck_backend.experiments.experiments import Experiments
from gymdeck_backend.experiments.sweeping import study
from gymdeck_backend.experiments.sweeping.driver import Driver, load
from gymdeck_backend.experiments.sweeping.result import conclude
from gymdeck_backend.experiments.tables import Search, SweepRow, TrialRow, new_id
from gymdeck_backend.storage.runs import utc_now
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import RunRow
from gymdeck_backend.training.runs import Runs


class Sweeps:
    def __init__(
        self,
        store: Store,
        runs: Runs,
        comparisons: Comparisons,
        experiments: Experiments,
        driver: Driver,
        background: Background,
    ) -> None:
        self._store = store
        self._runs = runs
        self._comparisons = comparisons
        self._experiments = experiments
        self._driver = driver
        self._background = background
        self._importance: dict[str, tuple[int, dict[str, float]]] = {}
        """By sweep, with the number of ended trials that it is from."""

    async def load(self) -> None:
        query = select(SweepRow.id).where(~SweepRow.stopped, ~SweepRow.searched)
        for sweep in await self._store.database.read(lambda s: s.scalars(query).all()):
            self._background.start(self._drive(sweep))

    async def launch(self, search: Search, name: str | None) -> Sweep:
        start = search.start
        title = self._comparisons.titles.get(start.algorithm, start.algorithm)
        name = name or f"{title} sweep on {start.env}"[: limits.NAME_CHARACTERS]
        row = SweepRow(id=new_id("sweep"), name=name, created_at=utc_now(), search=search)
        await self._store.database.write(lambda session: session.add(row))
        self._background.start(self._drive(row.id))
        return await self.get(row.id)

    async def heads(self, offset: int, limit: int) -> list[SweepHead]:
        query = select(SweepRow.id).order_by(SweepRow.created_at.desc()).offset(offset).limit(limit)
        heads = []
        for sweep in await self._store.database.read(lambda s: s.scalars(query).all()):
            with suppress(NotFound):
                heads.append(await self._head(*await self._read(sweep)))
        return heads

    async def get(self, sweep: str) -> Sweep:
        row, trials = await self._read(sweep)
        head = await self._head(row, trials)
        winner, sentence = None, f"Searching: {head.ended} of {head.planned} trials have ended."
        if head.status == "stopped":
            sentence = f"Stopped, with {head.ended} of {head.planned} trials ended."
        elif head.status == "failed":
            errors = (trial.error for trial in trials if trial.error)
            sentence = f"No trial was completed. {next(errors, '')}".strip()
        elif row.final and head.status == "finished":
            winner, sentence = conclude((await self._experiments.get(row.final)).summary, trials)
        elif row.final:
            sentence = "The leaders and the starting point are being run again on fresh seeds."
        elif row.searched:
            sentence = "Its final has been deleted, so it names no winner."
        if self._importance.get(sweep, (0, {}))[0] != head.ended:
            shares = await asyncio.to_thread(study.importance, row.search, trials)
            self._importance[sweep] = head.ended, shares
        return Sweep(
            **dict(head),
            sentence=sentence,
            sampler=row.search.sampler,
            judge=row.search.judge,
            ranges=row.search.ranges,
            trials=[Trial.model_validate(each, from_attributes=True) for each in trials],
            importance=self._importance.get(sweep, (0, {}))[1],
            winner=winner,
        )

    async def stop(self, sweep: str) -> None:
        async with self._store.lock(sweep):
            row, _ = await self._read(sweep)
            if row.final:
                await self._experiments.stop(row.final)
            elif not row.searched:
                await self._mark(sweep, stopped=True)
                await self._runs.stop_all([run.id for run in await self._trial_runs(sweep)])

    async def resume(self, sweep: str, accept_changed_sources: bool = False) -> None:
        async with self._store.lock(sweep):
            row, trials = await self._read(sweep)
            if row.final:
                await self._experiments.resume(row.final, accept_changed_sources)
            elif row.stopped:
                request = ResumeRequest(accept_changed_sources=accept_changed_sources)
                unfinished = {trial.run for trial in trials if trial.state == "running"}
                runs = [run for run in await self._trial_runs(sweep) if run.id in unfinished]
                stopped = [run.id for run in runs if run.status == "stopped"]
                await self._runs.resume_all(stopped, request)
                await self._mark(sweep, stopped=False)
                self._background.start(self._drive(sweep))

    async def delete(self, sweep: str) -> None:
        async with self._store.lock(sweep):
            row, _ = await self._read(sweep)
            if row.final:
                await self._experiments.delete(row.final)
            await self._runs.delete_all([run.id for run in await self._trial_runs(sweep)])
            query = delete(SweepRow).where(SweepRow.id == sweep)
            await self._store.database.write(lambda session: session.execute(query))
            self._importance.pop(sweep, None)

    async def _drive(self, sweep: str) -> None:
        try:
            await self._driver.drive(sweep)
        except Exception:
            # It would otherwise show as running for ever. The fault goes to the server's log.
            await self.stop(sweep)
            raise

    async def _read(self, sweep: str) -> tuple[SweepRow, list[TrialRow]]:
        return await self._store.database.read(lambda session: load(session, sweep))

    async def _mark(self, sweep: str, *, stopped: bool) -> None:
        query = update(SweepRow).where(SweepRow.id == sweep).values(stopped=stopped)
        await self._store.database.write(lambda session: session.execute(query))

    async def _trial_runs(self, sweep: str) -> list[RunRow]:
        query = select(RunRow).join(TrialRow).where(TrialRow.sweep == sweep)
        return await self._store.database.read(lambda session: list(session.scalars(query)))

    async def _head(self, row: SweepRow, trials: list[TrialRow]) -> SweepHead:
        search = row.search
        ended = sum(trial.state != "running" for trial in trials)
        final_runs = (search.leaders + 1) * search.seeds
        head = SweepHead(
            id=row.id,
            name=row.name,
            created_at=row.created_at.replace(tzinfo=UTC),
            status="stopped" if row.stopped else "running",
            progress=ended / (search.trials + final_runs),
            planned=search.trials,
            ended=ended,
            final=row.final,
        )
        if row.final:
            final = await self._experiments.head(row.final)
            head.progress = (ended + final.progress * final_runs) / (search.trials + final_runs)
            if final.status not in ("running", "queued"):
                head.status = "stopped" if final.status == "stopped" else "finished"
        elif row.searched:
            head.status, head.progress = "finished" if row.leaders else "failed", 1
        return head
