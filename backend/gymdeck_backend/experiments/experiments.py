"""What people do with an experiment as a whole."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC
from statistics import fmean
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gymdeck import limits
from gymdeck.messages.base import Refused
from gymdeck.messages.experiments import (
    EXPERIMENT_PREFIX,
    SEEDS,
    Experiment,
    ExperimentHead,
    ExperimentRequest,
    check_size,
)
from gymdeck.messages.runs import ResumeRequest, Run, Status
from gymdeck_backend.errors import NotFound
from gymdeck_backend.experiments.baselines import Baselines
from gymdeck_backend.experiments.comparing.caveats import counted
from gymdeck_backend.experiments.comparing.comparisons import Comparisons, Selection
from gymdeck_backend.experiments.design import design, nth_seed
from gymdeck_backend.experiments.tables import Design, ExperimentRow, MemberRow, SweepRow, new_id
from gymdeck_backend.storage import runs
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import RunRow
from gymdeck_backend.training.planner import Planner
from gymdeck_backend.training.queue import Queue
from gymdeck_backend.training.runs import Runs

Members = list[tuple[int, RunRow]]


class Experiments:
    def __init__(
        self,
        store: Store,
        planner: Planner,
        queue: Queue,
        runs: Runs,
        comparisons: Comparisons,
        baselines: Baselines,
    ) -> None:
        self._store = store
        self._planner = planner
        self._queue = queue
        self._runs = runs
        self._comparisons = comparisons
        self._baselines = baselines

    async def plan(self, request: ExperimentRequest) -> Design:
        await self._planner.ready()
        return await design(request, self._planner, self._comparisons.titles)

    async def launch(self, design: Design, name: str | None, seeds: int) -> Experiment:
        labels = [each.label for each in design.variants]
        versus = " against ".join(labels) if len(labels) < 4 else f"{len(labels)} variants"
        name = name or f"{versus} on {design.variants[0].plan.spec.env}"
        row, created = await self._store.database.write(
            lambda session: self.create(session, design, name, seeds)
        )
        self.start(row, created)
        return await self.get(row.id)

    def create(
        self, session: Session, design: Design, name: str, seeds: int
    ) -> tuple[ExperimentRow, list[RunRow]]:
        """In one transaction, so that it has all its runs or none. Call `start` afterwards."""
        row = ExperimentRow(
            id=new_id(EXPERIMENT_PREFIX),
            name=name[: limits.NAME_CHARACTERS],
            created_at=runs.utc_now(),
            seeds=0,
            seeds_at_launch=seeds,
            design=design,
            played=self._baselines.due(design),
        )
        session.add(row)
        return row, _add_runs(session, row, seeds)

    def start(self, row: ExperimentRow, created: Sequence[RunRow]) -> None:
        for each in created:
            self._queue.add(each)
        self._baselines.play(row)

    async def get(self, experiment: str) -> Experiment:
        row, members, sweep = await self._read(experiment)
        return Experiment(
            **dict(self._head(row, members, sweep)),
            runs=[run.id for _, run in members],
            charts=row.design.charts,
            x=row.design.x,
            summary=await self._comparisons.summary(await self._selection(row, members)),
        )

    async def head(self, experiment: str) -> ExperimentHead:
        return self._head(*await self._read(experiment))

    async def heads(self, offset: int, limit: int) -> list[ExperimentHead]:
        query = select(ExperimentRow.id).order_by(ExperimentRow.created_at.desc())
        query = query.offset(offset).limit(limit)
        found = await self._store.database.read(
            lambda session: [_load(session, each) for each in session.scalars(query).all()]
        )
        return [self._head(*each) for each in found]

    async def select(self, experiment: str) -> Selection:
        row, members, _ = await self._read(experiment)
        return await self._selection(row, members)

    async def request(self, experiment: str) -> dict[str, Any]:
        """The request that repeats it."""
        row, _, _ = await self._read(experiment)
        variants = [
            {"name": each.label, "tags": each.tags} | each.plan.spec.model_dump(mode="json")
            for each in row.design.variants
        ]
        rest = row.design.model_dump(exclude={"variants"})
        return {"name": row.name, **rest, "seeds": row.seeds, "variants": variants}

    async def add_seeds(self, experiment: str, seeds: int) -> None:
        def change(session: Session) -> tuple[ExperimentRow, list[RunRow]]:
            row = _find(session, experiment)
            try:
                check_size(len(row.design.variants), row.seeds + seeds)
            except ValueError as error:
                raise Refused.because("seeds", f"{error}.") from None
            if row.seeds + seeds > SEEDS:
                raise Refused.because("seeds", f"It has {row.seeds}, and the limit is {SEEDS}.")
            return row, _add_runs(session, row, seeds)

        async with self._store.lock(experiment):
            self.start(*await self._store.database.write(change))

    async def stop(self, experiment: str) -> None:
        async with self._store.lock(experiment):
            await stop_all(self._runs, [run for _, run in (await self._read(experiment))[1]])

    async def resume(self, experiment: str, accept_changed_sources: bool = False) -> None:
        """Its stopped runs. One that has failed is a result, and is resumed only by itself."""
        request = ResumeRequest(accept_changed_sources=accept_changed_sources)
        async with self._store.lock(experiment):
            _, members, _ = await self._read(experiment)
            for _, run in members:
                if run.status == "stopped":
                    await self._runs.resume(run.id, request)

    async def delete(self, experiment: str) -> None:
        async with self._store.lock(experiment):
            _, members, _ = await self._read(experiment)
            self._baselines.cancel(experiment)
            await delete_all(self._runs, [run for _, run in members])
            query = delete(ExperimentRow).where(ExperimentRow.id == experiment)
            await self._store.database.write(lambda session: session.execute(query))

    async def _read(self, experiment: str) -> tuple[ExperimentRow, Members, str | None]:
        return await self._store.database.read(lambda session: _load(session, experiment))

    def _head(self, row: ExperimentRow, members: Members, sweep: str | None) -> ExperimentHead:
        shown = [self._runs.show(run) for _, run in members]
        counts = Counter(run.status for run in shown)
        order: tuple[Status, ...] = ("running", "queued", "stopped", "finished", "failed")
        return ExperimentHead(
            id=row.id,
            name=row.name,
            description=row.design.description,
            created_at=row.created_at.replace(tzinfo=UTC),
            status=next((each for each in order if counts[each]), "finished"),
            progress=fmean(map(_progress, shown)) if shown else 1,
            counts={each: counts[each] for each in order},
            variants=len(row.design.variants),
            seeds=row.seeds,
            sweep=sweep,
        )

    async def _selection(self, row: ExperimentRow, members: Members) -> Selection:
        design = row.design
        labels = {run.id: design.variants[variant].label for variant, run in members}
        shown = [self._runs.show(run) for _, run in sorted(members, key=lambda each: each[0])]
        notes = []
        if deleted := row.seeds * len(design.variants) - len(members):
            notes.append(f"The verdict lacks {counted(deleted, 'run')} that someone deleted.")
        if row.seeds > row.seeds_at_launch:
            notes.append(
                "Seeds were added after the launch. Adding them again and again until a winner "
                "appears makes a false one likelier than the stated rate."
            )
        return Selection(
            name=row.name,
            cohorts=await self._comparisons.gather(shown, labels),
            description=design.description,
            judge=design.judge,
            charts=design.charts,
            axis=design.x,
            baselines=row.played.baselines,
            notes=notes,
        )


async def stop_all(service: Runs, rows: Sequence[RunRow]) -> None:
    """The queued ones first, or they would take the slots that come free."""

    async def stop(run: str) -> None:
        with suppress(NotFound):
            await service.stop(run)

    for status in ("queued", "running"):
        await asyncio.gather(*(stop(row.id) for row in rows if row.status == status))


async def delete_all(service: Runs, rows: Sequence[RunRow]) -> None:
    for row in sorted(rows, key=lambda row: row.status != "queued"):
        with suppress(NotFound):
            await service.delete(row.id)


def _progress(run: Run) -> float:
    return 1 if run.status in ("finished", "failed") else run.progress


def _find(session: Session, experiment: str) -> ExperimentRow:
    if row := session.get(ExperimentRow, experiment):
        return row
    raise NotFound(f"There is no experiment {experiment[:100]!r}. It may have been deleted.")


def _load(session: Session, experiment: str) -> tuple[ExperimentRow, Members, str | None]:
    row = _find(session, experiment)
    query = select(MemberRow.variant, RunRow).join(RunRow).where(MemberRow.experiment == row.id)
    found = session.execute(query.order_by(MemberRow.turn, MemberRow.variant))
    members = [(variant, run) for variant, run in found]
    return row, members, session.scalar(select(SweepRow.id).where(SweepRow.final == row.id))


def _add_runs(session: Session, row: ExperimentRow, seeds: int) -> list[RunRow]:
    """Seed by seed, so that all variants advance together."""
    created = []
    for turn in range(row.seeds, row.seeds + seeds):
        for index, variant in enumerate(row.design.variants):
            plan = variant.plan.model_copy(deep=True)
            plan.spec.seed = nth_seed(plan.spec, turn)
            name = f"{variant.label[: limits.NAME_CHARACTERS - 20]}, seed {plan.spec.seed}"
            created.append(runs.create(session, plan, name, variant.tags))
            session.add(MemberRow(run=created[-1].id, experiment=row.id, variant=index, turn=turn))
    row.seeds += seeds
    return created
