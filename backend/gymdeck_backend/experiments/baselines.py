"""Plays the random policy and the user's rules on the episodes that score an experiment's runs."""

import asyncio
import math

from sqlalchemy import select
from sqlalchemy.orm import Session

from gymdeck.messages.base import Refused
from gymdeck.messages.catalog import RuleInfo
from gymdeck.messages.comparison import BaselineResult
from gymdeck.messages.jobs import Baseline, BaselineScores
from gymdeck.messages.spec import RunSpec
from gymdeck_backend.concurrency import Background
from gymdeck_backend.errors import JobFailed, WorkerGone
from gymdeck_backend.experiments.design import nth_seed
from gymdeck_backend.experiments.tables import Design, ExperimentRow, Played
from gymdeck_backend.fleet.jobs import Jobs, value_of
from gymdeck_backend.fleet.worker import FATAL_TRIES, Worker, by_id
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.storage.store import Store

SECONDS_PER_SEED = 1800


class Baselines:
    def __init__(self, store: Store, fleet: Fleet, jobs: Jobs, background: Background) -> None:
        self._store = store
        self._fleet = fleet
        self._jobs = jobs
        self._background = background
        self._playing: dict[str, asyncio.Task[None]] = {}
        # They take no training slot, so only one plays at a time.
        self._turn = asyncio.Lock()

    async def load(self) -> None:
        rows = await self._store.database.read(lambda s: s.scalars(select(ExperimentRow)).all())
        for row in rows:
            self.play(row)

    def due(self, design: Design) -> Played:
        """The baselines, not yet played, of the first variant's environment."""
        env = design.variants[0].plan.spec.env
        where = f" on {env}" if any(each.plan.spec.env != env for each in design.variants) else ""
        rules = [each for each in self._fleet.catalog.rules if each.env in (None, env)]
        return Played(
            baselines=[BaselineResult(rule=each.id, label=_label(each) + where) for each in rules]
        )

    def play(self, row: ExperimentRow) -> None:
        """Whatever is missing, in the background."""
        self.cancel(row.id)
        if any(not each.error and _missing(row, each) for each in row.played.baselines):
            self._playing[row.id] = self._background.start(self._play(row))

    def cancel(self, experiment: str) -> None:
        if task := self._playing.pop(experiment, None):
            task.cancel()

    async def _play(self, row: ExperimentRow) -> None:
        spec = row.design.variants[0].plan.spec
        played = row.played.model_copy(deep=True)

        def save(session: Session) -> None:
            if stored := session.get(ExperimentRow, row.id):
                stored.played = played.model_copy(deep=True)

        for baseline in played.baselines:
            losses = 0
            while not baseline.error and (seeds := _missing(row, baseline)):
                worker = await self._worker(spec.env, baseline.rule)
                async with self._turn:
                    if worker.parting:
                        continue
                    try:
                        baseline.scores |= await self._ask(worker, spec, baseline.rule, seeds)
                    except (JobFailed, Refused) as error:
                        baseline.error = str(error)
                    except WorkerGone:
                        if (losses := losses + 1) == FATAL_TRIES:
                            baseline.error = f"Its worker has ended {losses} times while it played."
                await self._store.database.write(save, durable=False)

    async def _worker(self, env: str, rule: str) -> Worker:
        """One that has the environment, and if possible the rule."""
        with self._fleet.watch() as changed:
            while not (able := self._fleet.able(env)):
                changed.clear()
                await changed.wait()
        return max(able, key=lambda worker: rule in by_id(worker.catalog.rules))

    async def _ask(
        self, worker: Worker, spec: RunSpec, rule: str, seeds: list[int]
    ) -> dict[int, float]:
        if not (known := by_id(worker.catalog.rules).get(rule)):
            raise JobFailed("No worker has this rule any more.")
        needed = {known.source, *worker.imports(spec.env, [], spec.wrappers)}
        imports = [each for each in worker.sources if each in needed]
        task = Baseline(spec=spec, rule=rule, seeds=seeds)
        answer, _ = await self._jobs.ask(
            worker, task, imports, seconds=SECONDS_PER_SEED * len(seeds)
        )
        scores = value_of(answer, BaselineScores).scores
        if len(scores) != len(seeds) or not all(map(math.isfinite, scores)):
            raise JobFailed("Its returns are not finite numbers.")
        return dict(zip(seeds, scores, strict=True))


def _label(rule: RuleInfo) -> str:
    return rule.id if rule.source else f"{rule.id.capitalize()} policy"


def _missing(row: ExperimentRow, baseline: BaselineResult) -> list[int]:
    specs = [variant.plan.spec for variant in row.design.variants]
    seeds = {nth_seed(spec, turn) for spec in specs for turn in range(row.seeds)}
    return sorted(seeds - baseline.scores.keys())
