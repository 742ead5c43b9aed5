"""Groups of runs as a centre line and a band, on one grid."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gymdeck.messages.comparison import Band, Center, Curves, SeedCurve
from gymdeck.messages.runs import RETURN, Axis, Run
from gymdeck_backend.experiments.comparing.groups import Cohort
from gymdeck_backend.storage import series
from gymdeck_backend.viewing.charts import Indices, Source, Values, sample


@dataclass(frozen=True)
class View:
    key: str = RETURN
    axis: Axis = "step"
    center: Center = "mean"
    window: int | None = None
    points: int = 300
    start: float | None = None
    end: float | None = None
    seeds: bool = False


def curves(cohorts: Sequence[Cohort], view: View, read: Callable[[str], Source]) -> Curves:
    """`read` gives a run's rows."""
    last = max((_reach(run, view.axis) for each in cohorts for run in each.runs), default=0)
    start, end = max(view.start or 0, 0), last if view.end is None else min(view.end, last)
    grid = np.linspace(start, end, view.points if start < end else 0)
    window = view.window or _usual_window(cohorts, view.key)
    bands = []
    for cohort in cohorts:
        runs = _one_per_seed(cohort, view.axis)
        lines = [
            (run, _on_grid(rows, run, view.axis, window, grid))
            for run in runs
            if len(rows := read(run.id))
        ]
        values = np.array([line for _, line in lines]).reshape(len(lines), len(grid))
        n, center, low, high = _spread(values, view.center)
        bands.append(
            Band(
                label=cohort.label,
                runs=len(runs),
                recorded=len(lines),
                n=n,
                center=center,
                low=low,
                high=high,
                seeds=[
                    SeedCurve(run=run.id, seed=run.spec.seed, y=_plain(line))
                    for run, line in (lines if view.seeds else ())
                ],
            )
        )
    return Curves(
        key=view.key,
        axis=view.axis,
        center=view.center,
        window=window,
        x=grid.tolist(),
        bands=bands,
    )


def _usual_window(cohorts: Sequence[Cohort], key: str) -> int:
    """A mean over most of a run's episodes would lag so far that all runs looked alike."""
    if not key.startswith(("episode/", "info/")):
        return 1
    most = max((run.episodes for each in cohorts for run in each.runs), default=0)
    return next((each for each in (100, 50, 20, 10, 5) if 10 * each <= most), 1)


def _reach(run: Run, axis: Axis) -> float:
    return {"step": run.steps, "episode": run.episodes, "seconds": run.seconds}[axis]


def _one_per_seed(cohort: Cohort, axis: Axis) -> list[Run]:
    furthest_last = sorted(cohort.runs, key=lambda run: _reach(run, axis))
    return [run for _, run in sorted({run.spec.seed: run for run in furthest_last}.items())]


def _on_grid(rows: Source, run: Run, axis: Axis, window: int, grid: Values) -> Values:
    """Nothing is made up before a run's first point or after its end."""

    def near(x: Values, _: Values) -> Indices:
        after = np.searchsorted(x, grid, "right")
        return np.unique(np.clip(np.concatenate([[0], after - 1, after]), 0, len(x) - 1))

    found = sample(rows, series.COLUMNS[axis], range(len(rows)), window, near)
    line = np.interp(grid, found.x, found.mean, left=np.nan)
    return np.where(grid <= _reach(run, axis), line, np.nan)


def _spread(
    values: Values, center: Center
) -> tuple[list[int], list[float | None], list[float | None], list[float | None]]:
    n = np.isfinite(values).sum(0)
    middle, low, high = np.full((3, values.shape[1]), np.nan)
    some, whole = n > 0, (n == len(values)) & (n > 1)
    if some.any():
        middle[some] = (np.nanmean if center == "mean" else np.nanmedian)(values[:, some], axis=0)
    if whole.any() and center == "mean":
        error = values[:, whole].std(0, ddof=1) / np.sqrt(len(values))
        low[whole], high[whole] = middle[whole] - error, middle[whole] + error
    elif whole.any():
        low[whole], high[whole] = np.quantile(values[:, whole], [0.25, 0.75], axis=0)
    return n.tolist(), _plain(middle), _plain(low), _plain(high)


def _plain(values: Values) -> list[float | None]:
    return [each if math.isfinite(each) else None for each in values.tolist()]
