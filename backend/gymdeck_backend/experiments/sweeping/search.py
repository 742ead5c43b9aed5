"""From a sweep's request to a search whose every range is known to work."""

import asyncio
import math
from collections.abc import Mapping
from typing import Any

from gymdeck.messages.base import Problem, Refused
from gymdeck.messages.spec import Plan, RunRequest, RunSpec
from gymdeck.messages.sweeps import TRIALS, Range, Suggestion, SweepRequest
from gymdeck_backend.experiments.comparing.verdict import is_speed
from gymdeck_backend.experiments.design import check_goal, within
from gymdeck_backend.experiments.sweeping import ranges
from gymdeck_backend.experiments.tables import Search
from gymdeck_backend.fleet.worker import by_id
from gymdeck_backend.training.planner import Planner, given_fields

DEFAULT_TRIALS = 30


async def suggestions(request: RunRequest, planner: Planner) -> list[Suggestion]:
    spec = (await planner.plan(request)).spec
    return ranges.suggest(await _schema(spec, planner), spec.params)


async def plan_search(request: SweepRequest, planner: Planner) -> Search:
    fair = {"seed": 0, "stop_when_solved": is_speed(request.judge), "stop_after_streak": None}
    try:
        asked = RunRequest.model_validate(fair | given_fields(request.start))
        start = (await planner.plan(asked)).spec
        check_goal(start, request.judge)
    except Refused as refusal:
        raise Refused(*(within("start", each) for each in refusal.problems)) from None
    schema = await _schema(start, planner)
    spans = {name.removeprefix("params."): span for name, span in request.ranges.items()} or {
        each.name: each.range for each in ranges.suggest(schema, start.params) if each.recommended
    }
    if not spans:
        raise Refused.because("ranges", "Give at least one parameter to search.")
    whole = [name for name in spans if ranges.rules_of(schema, name).get("type") == "integer"]
    trials = request.trials or DEFAULT_TRIALS
    if request.sampler == "grid":
        size = math.prod(len(ranges.grid_values(spans[name], name in whole)) for name in spans)
        if size > TRIALS:
            raise Refused.because(
                "ranges", f"The grid has {size:,} points; the limit is {TRIALS:,}."
            )
        trials = min(size, request.trials or size)
    faults = await asyncio.gather(*(_fault(start, *each, planner) for each in spans.items()))
    if problems := [each for each in faults if each]:
        raise Refused(*problems)
    return Search(
        start=start,
        tags=request.start.tags,
        ranges=spans,
        whole=whole,
        trials=trials,
        **request.model_dump(include={"sampler", "judge", "prune", "leaders", "seeds"}),
    )


async def plan_trial(start: RunSpec, values: Mapping[str, Any], planner: Planner) -> Plan:
    params = ranges.with_values(start.params, values)
    # The spec is complete, and its preset may have been deleted since.
    fields = start.model_dump(mode="json") | {"params": params, "preset": "defaults"}
    plan = await planner.plan(RunRequest.model_validate(fields))
    plan.spec.preset = start.preset
    return plan


async def _schema(spec: RunSpec, planner: Planner) -> ranges.Schema:
    return by_id((await planner.ready()).algorithms)[spec.algorithm].params_schema


async def _fault(start: RunSpec, name: str, span: Range, planner: Planner) -> Problem | None:
    for value in span.values or (span.low, span.high):
        try:
            await plan_trial(start, {name: value}, planner)
        except Refused as refusal:
            reasons = " ".join(each.message for each in refusal.problems)
            return Problem(field=f"ranges.{name}", message=f"With {value!r}: {reasons}")
    return None
