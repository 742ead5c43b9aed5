"""One HTML file with the verdict, the curves, the specs and video, which opens offline."""

import asyncio
import base64
from dataclasses import dataclass
from datetime import UTC, datetime

from gymdeck.messages.base import Refused
from gymdeck.messages.runs import EVALUATION
from gymdeck.specfiles import to_yaml
from gymdeck_backend.errors import ApiError
from gymdeck_backend.experiments.comparing import verdict
from gymdeck_backend.experiments.comparing.comparisons import Comparisons, Selection
from gymdeck_backend.experiments.comparing.curves import View
from gymdeck_backend.experiments.comparing.groups import Cohort, in_words
from gymdeck_backend.experiments.exports import drawing
from gymdeck_backend.viewing.policies import Policies

VIDEOS = 6
COLOURS = ("#0b7568", "#c96a08", "#4c63d2", "#c2367f", "#7a8a12", "#8a4fc7", "#1f8fbf", "#8c5a3c")


@dataclass(frozen=True)
class Clip:
    label: str
    caption: str
    video: str | None = None


async def report(selection: Selection, comparisons: Comparisons, policies: Policies) -> str:
    summary = await comparisons.summary(selection)
    charts = [
        drawing.draw(await comparisons.curves(selection, View(key, selection.axis)))
        for key in dict.fromkeys([*selection.charts, EVALUATION])
    ]
    filmed = selection.cohorts[:VIDEOS]
    clips = await asyncio.gather(*(_film(cohort, selection, policies) for cohort in filmed))

    def render() -> str:
        from jinja2 import Environment, PackageLoader, StrictUndefined

        pages = Environment(
            loader=PackageLoader(__package__, "."),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
        )
        pages.filters |= {"number": verdict.number, "words": in_words}
        return pages.get_template("report.html").render(
            selection=selection,
            summary=summary,
            judge=verdict.JUDGES[summary.judge],
            charts=[each for each in charts if each],
            frame=drawing,
            colour=lambda index: COLOURS[index % len(COLOURS)],
            clips=clips,
            specs=[to_yaml(group.spec.model_dump(mode="json")) for group in summary.groups],
            date=datetime.now(UTC).date().isoformat(),
        )

    return await asyncio.to_thread(render)


async def _film(cohort: Cohort, selection: Selection, policies: Policies) -> Clip:
    """Of the median run, as the best one would flatter its variant."""
    judge = selection.judge
    ranked = sorted(
        cohort.counted or cohort.runs,
        key=lambda run: verdict.merit(verdict.value_of(run, judge), judge),
    )
    run = ranked[len(ranked) // 2]
    which, words = ("best", "best") if judge == "score" else ("latest", "last")
    try:
        video = await policies.film(await policies.load(run.id, which), 0)
    except (ApiError, Refused) as error:
        return Clip(cohort.label, f"No video. {error}")
    whose = "the median run, " if len(ranked) > 1 else ""
    caption = f"The {words} policy of {whose}seed {run.spec.seed}."
    return Clip(cohort.label, caption, base64.b64encode(video).decode())
