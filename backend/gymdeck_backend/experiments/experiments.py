"""What people do with an experiment as a whole."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC
from itertools import product
from typing import Any, NamedTuple

from sqlalchemy import delete, func, select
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
from gymdeck.messages.runs import ResumeRequest, Status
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

_ENDED: tuple[Status, ...] = ("finished", "failed")
_UNDER_WAY = (RunRow.status == "running") | (
    RunRow.status.not_in(_ENDED) & (RunRow.steps + RunRow.episodes > 0)
)


class _Tally(NamedTuple):
    """Enough for an experiment's head. Runs that have ended or not begun are only counted."""

    row: ExperimentRow
    under_way: Sequence[RunRow]
    others: Counter[Status]
    sweep: str | None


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
        (row, members), tally = await self._store.database.read(
            lambda session: (_load(session, experiment), _tally(session, experiment))
        )
        return Experiment(
            **dict(self._head(tally)),
            runs=[run.id for _, run in members],
            charts=row.design.charts,
            x=row.design.x,
            summary=await self._comparisons.summary(await self._selection(row, members)),
        )

    async def head(self, experiment: str) -> ExperimentHead:
        return self._head(await self._store.database.read(lambda s: _tally(s, experiment)))

    async def heads(self, offset: int, limit: int) -> list[ExperimentHead]:
        query = select(ExperimentRow.id).order_by(ExperimentRow.created_at.desc())
        query = query.offset(offset).limit(limit)
        found = await self._store.database.read(
            lambda session: [_tally(session, each) for each in session.scalars(query).all()]
        )
        return [self._head(each) for each in found]

    async def select(self, experiment: str) -> Selection:
        row, members = await self._read(experiment)
        return await self._selection(row, members)

    async def request(self, experiment: str) -> dict[str, Any]:
        """The request that repeats it."""
        row = await self._store.database.read(lambda session: _find(session, experiment))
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
            await self._runs.stop_all([run.id for _, run in (await self._read(experiment))[1]])

    async def resume(self, experiment: str, accept_changed_sources: bool = False) -> None:
        """Its stopped runs. One that has failed is a result, and is resumed only by itself."""
        request = ResumeRequest(accept_changed_sources=accept_changed_sources)
        async with self._store.lock(experiment):
            _, members = await self._read(experiment)
            stopped = [run.id for _, run in members if run.status == "stopped"]
            await self._runs.resume_all(stopped, request)

    async def delete(self, experiment: str) -> None:
        async with self._store.lock(experiment):
            _, members = await self._read(experiment)
            self._baselines.cancel(experiment)
            await self._runs.delete_all([run.id for _, run in members])
            query = delete(ExperimentRow).where(ExperimentRow.id == experiment)
            await self._store.database.write(lambda session: session.execute(query))

    async def _read(self, experiment: str) -> tuple[ExperimentRow, Members]:
        return await self._store.database.read(lambda session: _load(session, experiment))

    def _head(self, tally: _Tally) -> ExperimentHead:
        row, under_way, others, sweep = tally
        shown = [self._runs.show(run) for run in under_way]
        counts = others + Counter(run.status for run in shown)
        done = sum(counts[each] for each in _ENDED)
        begun = sum(run.progress for run in shown if run.status not in _ENDED)
        order: tuple[Status, ...] = ("running", "queued", "stopped", "finished", "failed")
        return ExperimentHead(
            id=row.id,
            name=row.name,
            description=row.design.description,
            created_at=row.created_at.replace(tzinfo=UTC),
            status=next((each for each in order if counts[each]), "finished"),
            progress=(done + begun) / counts.total() if counts else 1,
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


def _find(session: Session, experiment: str) -> ExperimentRow:
    if row := session.get(ExperimentRow, experiment):
        return row
    raise NotFound(f"There is no experiment {experiment[:100]!r}. It may have been deleted.")


def _load(session: Session, experiment: str) -> tuple[ExperimentRow, Members]:
    row = _find(session, experiment)
    query = select(MemberRow.variant, RunRow).join(RunRow).where(MemberRow.experiment == row.id)
    found = session.execute(query.order_by(MemberRow.turn, MemberRow.variant))
    return row, [(variant, run) for variant, run in found]


def _tally(session: Session, experiment: str) -> _Tally:
    members = select(RunRow).join(MemberRow).where(MemberRow.experiment == experiment)
    counts = members.with_only_columns(RunRow.status, func.count()).group_by(RunRow.status)
    return _Tally(
        _find(session, experiment),
        session.scalars(members.where(_UNDER_WAY)).all(),
        Counter(dict(session.execute(counts.where(~_UNDER_WAY)).all())),
        session.scalar(select(SweepRow.id).where(SweepRow.final == experiment)),
    )


def _add_runs(session: Session, row: ExperimentRow, seeds: int) -> list[RunRow]:
    """Seed by seed, so that all variants advance together."""
    launches = []
    places = list(product(range(row.seeds, row.seeds + seeds), enumerate(row.design.variants)))
    for turn, (_, variant) in places:
        spec = variant.plan.spec.model_copy(update={"seed": nth_seed(variant.plan.spec, turn)})
        name = f"{variant.label[: limits.NAME_CHARACTERS - 20]}, seed {spec.seed}"
        launches.append((runs.new_row(spec, name, variant.tags), variant.plan.notes))
    created = runs.add(session, launches)
    session.add_all(
        MemberRow(run=run.id, experiment=row.id, variant=index, turn=turn)
        for run, (turn, (index, _)) in zip(created, places, strict=True)
    )
    row.seeds += seeds
    return created
