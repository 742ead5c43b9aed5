"""Carries one sweep forward: launches trials, judges and prunes them, and starts the final."""

import asyncio
import math
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from gymdeck import limits
from gymdeck.messages.base import Refused
from gymdeck.messages.runs import EVALUATION, RETURN
from gymdeck.messages.spec import Plan
from gymdeck_backend.errors import NotFound, StorageFailed, Unavailable
from gymdeck_backend.experiments.comparing.verdict import value_of
from gymdeck_backend.experiments.design import nth_seed
from gymdeck_backend.experiments.experiments import Experiments
from gymdeck_backend.experiments.sweeping import study
from gymdeck_backend.experiments.sweeping.search import plan_trial
from gymdeck_backend.experiments.tables import Design, ExperimentRow, SweepRow, TrialRow, Variant
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.storage import runs, series
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import RunRow
from gymdeck_backend.training.planner import Planner
from gymdeck_backend.training.queue import Queue
from gymdeck_backend.training.runs import Runs

START = "Starting point"
TICK_SECONDS = 0.2
RETRY_SECONDS = 2


def trial_label(number: int) -> str:
    return f"Trial {number}"


def load(session: Session, sweep: str) -> tuple[SweepRow, list[TrialRow]]:
    if not (row := session.get(SweepRow, sweep)):
        raise NotFound(f"There is no sweep {sweep[:100]!r}. It may have been deleted.")
    query = select(TrialRow).where(TrialRow.sweep == sweep).order_by(TrialRow.number)
    return row, list(session.scalars(query))


class Driver:
    """Whoever else changes a sweep holds its lock, under which all is read again."""

    def __init__(
        self,
        store: Store,
        fleet: Fleet,
        planner: Planner,
        queue: Queue,
        runs: Runs,
        experiments: Experiments,
    ) -> None:
        self._store = store
        self._fleet = fleet
        self._planner = planner
        self._queue = queue
        self._runs = runs
        self._experiments = experiments

    async def drive(self, sweep: str) -> None:
        """Until it is stopped or deleted, or its final has begun."""
        with suppress(NotFound):
            while True:
                try:
                    async with self._store.lock(sweep):
                        row, trials = await self._store.database.read(lambda s: load(s, sweep))
                        if row.stopped or row.searched:
                            return
                        await self._advance(row, trials)
                    # With many trials there is more to read at each look.
                    await asyncio.sleep(TICK_SECONDS * (1 + len(trials) / 100))
                except (Unavailable, StorageFailed):
                    await asyncio.sleep(RETRY_SECONDS)

    async def _advance(self, row: SweepRow, trials: list[TrialRow]) -> None:
        for trial in trials:
            if trial.state == "running":
                await self._review(row, trial, trials)
        start = row.search.start
        # A trial that waits in the queue would be chosen on older results.
        slots = sum(each.slots for each in self._fleet.able(start.env, start.algorithm))
        running = sum(trial.state == "running" for trial in trials)
        for _ in range(min(slots - running, row.search.trials - len(trials))):
            trials.append(await self._launch(row, trials))
        ended = sum(trial.state != "running" for trial in trials)
        if ended == row.search.trials and slots:
            await self._begin_final(row, trials)

    async def _review(self, row: SweepRow, trial: TrialRow, trials: list[TrialRow]) -> None:
        def read(session: Session) -> tuple[RunRow | None, list[float]]:
            run = session.get(RunRow, trial.run) if trial.run else None
            means = series.read(session, trial.run or "", EVALUATION)[:, series.VALUE].tolist()
            return run, list(filter(math.isfinite, means))

        stored, evaluations = await self._store.database.read(read)
        run = self._runs.show(stored) if stored else None
        grown = len(evaluations) != len(trial.evaluations)
        trial.evaluations = evaluations
        if not run or run.status == "failed":
            trial.state, trial.error = "failed", run.error if run else "Its run was deleted."
        elif run.status == "finished":
            trial.state, trial.value = "complete", value_of(run, row.search.judge)
            trial.solve_steps = value_of(run, "solve_steps")
        elif run.status == "stopped":
            trial.state = "pruned"
        elif not grown:
            return
        elif (
            row.search.prune
            and not run.solved
            and await asyncio.to_thread(study.lags, row.search, trials, evaluations)
        ):
            await self._prune(run.id)
            await self._review(row, trial, trials)
            return
        await self._store.database.write(lambda session: session.merge(trial), durable=False)

    async def _prune(self, run: str) -> None:
        reason = "Pruned by its sweep: its evaluations lagged behind those of completed trials."
        with suppress(NotFound):
            if (await self._runs.stop(run)).status == "stopped":
                await self._store.change(run, lambda session, row: runs.note(session, row, reason))

    async def _launch(self, row: SweepRow, trials: list[TrialRow]) -> TrialRow:
        search = row.search
        params = await asyncio.to_thread(study.choose, search, trials)
        trial = TrialRow(
            sweep=row.id, number=len(trials) + 1, state="running", params=params, evaluations=[]
        )
        plan = None
        try:
            plan = await plan_trial(search.start, params, self._planner)
            plan.spec.seed = nth_seed(search.start, len(trials))
        except Refused as refusal:
            trial.state, trial.error = "failed", str(refusal)

        def create(session: Session) -> RunRow | None:
            name = f"{trial_label(trial.number)} of {row.name}"[: limits.NAME_CHARACTERS]
            run = runs.create(session, plan, name, search.tags) if plan else None
            trial.run = run.id if run else None
            session.add(trial)
            return run

        if run := await self._store.database.write(create):
            self._queue.add(run)
        return trial

    async def _begin_final(self, row: SweepRow, trials: list[TrialRow]) -> None:
        """The best of many trials was partly lucky, so the leaders prove themselves anew."""
        search = row.search
        complete = [trial for trial in trials if trial.state == "complete"]
        complete.sort(key=lambda trial: study.standing(trial, search), reverse=True)
        variants: list[Variant] = []
        leaders: list[TrialRow] = []
        for trial in complete:
            if len(leaders) < search.leaders and all(trial.params != t.params for t in leaders):
                with suppress(Refused):
                    plan = await plan_trial(search.start, trial.params, self._planner)
                    variants.append(Variant(label=trial_label(trial.number), plan=plan))
                    leaders.append(trial)
        variants.append(Variant(label=START, plan=Plan(spec=search.start.model_copy())))
        for variant in variants:
            variant.plan.spec.seed = nth_seed(search.start, search.trials)
            variant.tags = search.tags
        design = Design(
            variants=variants,
            judge=search.judge,
            description="The sweep's best trials and its starting point, on seeds no trial had.",
            charts=[RETURN],
            x="step",
        )

        def create(session: Session) -> tuple[ExperimentRow, list[RunRow]] | None:
            stored, _ = load(session, row.id)
            stored.searched, stored.leaders = True, [trial.number for trial in leaders]
            if not leaders:
                return None
            final = self._experiments.create(session, design, f"Final of {row.name}", search.seeds)
            stored.final = final[0].id
            return final

        if final := await self._store.database.write(create):
            self._experiments.start(*final)
