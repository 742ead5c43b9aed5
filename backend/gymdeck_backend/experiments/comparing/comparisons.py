"""Reads a selection of runs, and compares it off the event loop."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from gymdeck.messages.base import Refused
from gymdeck.messages.comparison import (
    COMPARED_GROUPS,
    COMPARED_RUNS,
    BaselineResult,
    Curves,
    Judge,
    Summary,
)
from gymdeck.messages.runs import RETURN, Axis, Run
from gymdeck_backend.experiments.comparing import curves, statistics
from gymdeck_backend.experiments.comparing.groups import Cohort, gather
from gymdeck_backend.experiments.comparing.verdict import summarise
from gymdeck_backend.fleet.workers import Fleet
from gymdeck_backend.storage import runs, series
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import SeriesRow
from gymdeck_backend.training.runs import Runs


@dataclass(frozen=True)
class Selection:
    """Some runs, or an experiment with what it adds to them."""

    name: str
    cohorts: Sequence[Cohort]
    description: str = ""
    judge: Judge = "final_score"
    charts: Sequence[str] = (RETURN,)
    axis: Axis = "step"
    baselines: Sequence[BaselineResult] = ()
    notes: Sequence[str] = ()

    @property
    def runs(self) -> list[Run]:
        return [run for cohort in self.cohorts for run in cohort.runs]


class Comparisons:
    def __init__(self, store: Store, fleet: Fleet, runs: Runs) -> None:
        self._store = store
        self._fleet = fleet
        self._runs = runs

    @property
    def titles(self) -> dict[str, str]:
        return {each.id: each.title for each in self._fleet.catalog.algorithms}

    async def select(self, ids: Sequence[str]) -> Selection:
        if len(ids) > COMPARED_RUNS:
            raise Refused.because("runs", f"The limit is {COMPARED_RUNS:,} runs.")
        rows = await self._store.database.read(lambda s: [runs.find(s, each) for each in ids])
        cohorts = await self.gather([self._runs.show(row) for row in rows], {})
        return Selection(rows[0].name if len(rows) == 1 else "Comparison", cohorts)

    async def gather(self, runs: Sequence[Run], variants: Mapping[str, str]) -> list[Cohort]:
        return await asyncio.to_thread(gather, runs, variants, self.titles)

    async def summary(self, selection: Selection, judge: Judge | None = None) -> Summary:
        if len(selection.cohorts) > COMPARED_GROUPS:
            found = len(selection.cohorts)
            raise Refused.because(
                "runs", f"These runs form {found} groups, and the limit is {COMPARED_GROUPS}."
            )
        ids = [run.id for run in selection.runs]
        query = select(SeriesRow.key).where(SeriesRow.run.in_(ids)).distinct()
        keys = await self._store.database.read(lambda session: sorted(session.scalars(query)))

        def work() -> Summary:
            summary = summarise(selection.cohorts, judge or selection.judge)
            summary.keys = keys
            summary.notes += selection.notes
            summary.baselines = [_with_estimate(each) for each in selection.baselines]
            return summary

        return await asyncio.to_thread(work)

    async def curves(self, selection: Selection, view: curves.View) -> Curves:
        def work(session: Session) -> Curves:
            return curves.curves(
                selection.cohorts, view, lambda run: series.Stored(session, run, view.key)
            )

        return await self._store.database.read(work)


def _with_estimate(baseline: BaselineResult) -> BaselineResult:
    scores = list(baseline.scores.values())
    return baseline.model_copy(update={"estimate": statistics.estimate(scores) if scores else None})
