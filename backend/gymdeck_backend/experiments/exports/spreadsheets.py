"""A selection of runs as CSV."""

import csv
import io
import json
from collections.abc import AsyncIterator, Iterable, Sequence
from functools import partial

import numpy as np
from sqlalchemy.orm import Session

from gymdeck.messages.comparison import Curves
from gymdeck_backend.experiments.comparing.comparisons import Selection
from gymdeck_backend.storage import series
from gymdeck_backend.storage.store import Store
from gymdeck_backend.viewing.tabulation import csv_lines

_PAGE_ROWS = 4 * series.CHUNK
_RESULTS = ("status", "steps", "episodes", "seconds", "score", "final_score", "error")


def runs_csv(selection: Selection) -> str:
    """A row for each run: its results, and then every setting."""
    settings = [cohort.settings for cohort in selection.cohorts]
    names = list(dict.fromkeys(name for each in settings for name in each))
    rows: list[Sequence[object]] = [
        ["run", "name", "group", "seed", *_RESULTS, "solve_steps", "solve_seconds"]
        + [f"spec.{name}" for name in names]
    ]
    for cohort, own in zip(selection.cohorts, settings, strict=True):
        rows += [
            [
                *(run.id, run.name, cohort.label, run.spec.seed),
                *(getattr(run, name) for name in _RESULTS),
                *((run.solved.step, run.solved.seconds) if run.solved else (None, None)),
                *map(own.get, names),
            ]
            for run in cohort.runs
        ]
    return _lines(rows)


def curves_csv(curves: Curves) -> str:
    rows = [
        (band.label, *point)
        for band in curves.bands
        for point in zip(curves.x, band.n, band.center, band.low, band.high, strict=True)
    ]
    return _lines([("group", curves.axis, "n", curves.center, "low", "high"), *rows])


async def series_csv(store: Store, selection: Selection) -> AsyncIterator[bytes]:
    """Every recorded value, a page at a time."""

    def page(start: Sequence[object], run: str, key: str, first: int, session: Session) -> bytes:
        step, episode, *rest = series.read(session, run, key, first, first + _PAGE_ROWS).T
        prefix = _lines([[*start, key, ""]]).removesuffix("\n").encode()
        return csv_lines(step.astype(np.int64), episode.astype(np.int64), *rest, prefix=prefix)

    yield b"run,group,seed,key,step,episode,seconds,value\n"
    for cohort in selection.cohorts:
        for run in cohort.runs:
            start = run.id, cohort.label, run.spec.seed
            known = await store.database.read(partial(series.of_run, run=run.id))
            for key, each in known.items():
                for first in range(0, each.length, _PAGE_ROWS):
                    yield await store.database.read(partial(page, start, run.id, key, first))


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run such text as a formula.
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
