"""Any selection of runs, or an experiment's, side by side and as files."""

import asyncio
import re
import tempfile
from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse

from gymdeck import limits
from gymdeck.messages.base import AS_COUNT, Refused
from gymdeck.messages.comparison import CURVE_POINTS, Center, Curves, Judge, Summary
from gymdeck.messages.runs import RETURN, Axis
from gymdeck_backend.experiments.comparing.comparisons import Selection
from gymdeck_backend.experiments.comparing.curves import View
from gymdeck_backend.experiments.exports import spreadsheets
from gymdeck_backend.experiments.exports.events import write_events
from gymdeck_backend.experiments.exports.report import report
from gymdeck_backend.web.context import Backend, while_connected
from gymdeck_backend.web.downloads import attachment, file_of
from gymdeck_backend.web.queries import Bound

router = APIRouter(prefix="/api/compare", tags=["Comparison"])


async def _selection(
    backend: Backend,
    runs: Annotated[list[str] | None, Query(description="Ids, with commas or repeated.")] = None,
    experiment: str = "",
) -> Selection:
    ids = list(dict.fromkeys(re.findall(r"[^\s,]+", ",".join(runs or []))))
    if bool(ids) == bool(experiment):
        raise Refused.because("runs", "Give either `runs` or `experiment`.")
    return await (
        backend.comparisons.select(ids) if ids else backend.experiments.select(experiment)
    )


async def _view(
    key: str = RETURN,
    x: Axis = "step",
    center: Center = "mean",
    window: Annotated[int | None, Query(ge=1, le=limits.CHART_WINDOW), AS_COUNT] = None,
    points: Annotated[int, Query(ge=2, le=CURVE_POINTS), AS_COUNT] = View.points,
    start: Bound = None,
    end: Bound = None,
    seeds: bool = False,
) -> View:
    return View(key, x, center, window, points, start, end, seeds)


Selected = Annotated[Selection, Depends(_selection)]
Viewed = Annotated[View, Depends(_view)]


@router.get("")
async def compare_runs(
    selection: Selected, backend: Backend, judge: Judge | None = None
) -> Summary:
    """Groups runs by everything but the seed, and gives the verdict."""
    return await backend.comparisons.summary(selection, judge)


@router.get("/curves")
async def get_curves(selection: Selected, view: Viewed, backend: Backend) -> Curves:
    """`window` is by default up to 100 for a series of episodes, and 1 for any other."""
    return await backend.comparisons.curves(selection, view)


@router.get("/curves.csv", **file_of("text/csv"))
async def download_curves(selection: Selected, view: Viewed, backend: Backend) -> Response:
    curves = await backend.comparisons.curves(selection, view)
    text = await asyncio.to_thread(spreadsheets.curves_csv, curves)
    return Response(text, 200, attachment(selection.name, "curves.csv"), "text/csv")


@router.get("/runs.csv", **file_of("text/csv"))
async def download_runs(selection: Selected) -> Response:
    """A row for each run, with its results and settings."""
    text = await asyncio.to_thread(spreadsheets.runs_csv, selection)
    return Response(text, 200, attachment(selection.name, "runs.csv"), "text/csv")


@router.get("/series.csv", **file_of("text/csv"))
async def download_series(selection: Selected, backend: Backend) -> Response:
    """Every value of every series: `run,group,seed,key,step,episode,seconds,value`."""
    lines = spreadsheets.series_csv(backend.store, selection)
    return StreamingResponse(lines, 200, attachment(selection.name, "series.csv"), "text/csv")


@router.get("/tensorboard.zip", **file_of("application/zip"))
async def download_events(selection: Selected, backend: Backend) -> Response:
    """TensorBoard event files, in a folder for each run."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 (it must outlive this call)
    await backend.store.database.read(lambda session: write_events(session, selection, file))

    def parts() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(lambda: file.read(1 << 20), b"")

    headers = attachment(selection.name, "tensorboard.zip")
    return StreamingResponse(parts(), 200, headers, "application/zip")


@router.get("/report.html", **file_of("text/html"))
async def download_report(selection: Selected, request: Request, backend: Backend) -> Response:
    """One file with the verdict, curves, specs and video, which opens offline."""
    page = await while_connected(request, report(selection, backend.comparisons, backend.policies))
    return Response(page, 200, attachment(selection.name, "report.html"), "text/html")
