"""From an experiment's request to variants that run an even race."""

import asyncio
from collections.abc import Mapping
from typing import Any

from gymdeck import limits
from gymdeck.messages.base import Problem, Refused
from gymdeck.messages.comparison import Judge
from gymdeck.messages.experiments import ExperimentRequest
from gymdeck.messages.spec import Plan, RunRequest, RunSpec
from gymdeck_backend.experiments.comparing.groups import flatten, labels
from gymdeck_backend.experiments.comparing.verdict import is_speed
from gymdeck_backend.experiments.tables import Design, Variant
from gymdeck_backend.training.planner import BUDGET, Planner, given_fields, lay_over

_FAIR: dict[str, Any] = {"seed": 0, "stop_when_solved": False, "stop_after_streak": None}
_STRICTEST = ("test_episodes", "margin")
"""Of these, a variant that does not say gets the highest that any has."""


async def design(request: ExperimentRequest, planner: Planner, titles: Mapping[str, str]) -> Design:
    shared = given_fields(request.shared)
    own = [given_fields(each) for each in request.variants]
    asked = [lay_over(_FAIR | shared, each) for each in own]

    async def plan(index: int) -> Plan:
        try:
            planned = await planner.plan(RunRequest.model_validate(asked[index]))
            check_goal(planned.spec, request.judge)
        except Refused as refusal:
            places = [
                "shared"
                if _has(shared, each) and not _has(own[index], each)
                else f"variants.{index}"
                for each in refusal.problems
            ]
            raise Refused(*map(within, places, refusal.problems)) from None
        return planned

    # The first variant that names a budget sets it for those that name none; or else the first.
    pacer = next((index for index, each in enumerate(asked) if BUDGET & each.keys()), 0)
    budget = (await plan(pacer)).spec.model_dump(include=BUDGET)
    for fields in asked:
        if not BUDGET & fields.keys():
            fields |= budget
    plans = []
    for outcome in await asyncio.gather(*map(plan, range(len(asked))), return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        plans.append(outcome)

    for name in _STRICTEST:
        most = max(getattr(each.spec.evaluation, name) for each in plans)
        for fields, each in zip(asked, plans, strict=True):
            setattr(each.spec.evaluation, name, fields.get("evaluation", {}).get(name, most))
    names = [
        variant.name or titles.get(each.spec.algorithm, each.spec.algorithm)
        for variant, each in zip(request.variants, plans, strict=True)
    ]
    named = zip(labels(names, [flatten(each.spec) for each in plans]), plans, asked, strict=True)
    return Design(
        variants=[
            Variant(label=label[: limits.NAME_CHARACTERS], plan=each, tags=fields.get("tags", []))
            for label, each, fields in named
        ],
        **request.model_dump(include={"judge", "description", "charts", "x"}),
    )


def check_goal(spec: RunSpec, judge: Judge) -> None:
    if is_speed(judge) and not spec.goal:
        raise Refused.because("goal", "Give a goal, as runs are judged by how soon they meet it.")


def within(place: str, problem: Problem) -> Problem:
    return Problem(field=f"{place}.{problem.field}", message=problem.message)


def nth_seed(spec: RunSpec, turn: int) -> int:
    return (spec.seed + turn) % (limits.SEED + 1)


def _has(fields: Mapping[str, Any], problem: Problem) -> bool:
    name, _, rest = problem.field.partition(".")
    inner = fields.get(name)
    return rest.partition(".")[0] in inner if rest and isinstance(inner, dict) else name in fields
