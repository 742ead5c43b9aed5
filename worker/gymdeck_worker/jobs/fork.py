"""Whether a fork's spec can take up what its parent has learned, and if not, which field is why.

Nothing here knows an algorithm: both agents are built, and what they would save is compared.
"""

from contextlib import closing, suppress
from typing import Any

import numpy as np
from pydantic import ValidationError

from gymdeck.messages.base import Problem, Refused
from gymdeck.messages.jobs import ResolveFork
from gymdeck.messages.spec import Plan, RunRequest, RunSpec, Settings
from gymdeck_worker.algorithms import ALGORITHMS
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.jobs.resolve import open_arena, resolve
from gymdeck_worker.learning.agent import Agent
from gymdeck_worker.learning.task import Task
from gymdeck_worker.spaces.structure import in_words
from gymdeck_worker.training.setup import task_of

_SHAPES_POLICY = "It shapes the policy, so the parent's would not fit. Launch a new run instead."
_SHAPES_STATE = "It shapes what a checkpoint holds. Fork from a snapshot to change it."


def resolve_fork(fork: ResolveFork) -> Plan:
    parent, request = fork.parent, RunRequest.model_validate(fork.request)
    assert request.env
    algorithm, before = ALGORITHMS[parent.algorithm], Recipe.for_training(parent)
    after = Recipe(request.env, request.env_kwargs, request.wrappers)
    with closing(open_arena(before, "env")) as arena:
        old_task = task_of(arena, before, algorithm.view, masked=parent.action_mask)
    with closing(open_arena(after, "env_kwargs")) as arena:
        task = task_of(arena, after, algorithm.view, masked=request.action_mask)
        if not arena.fits(old_task.observations, old_task.actions):
            raise _refusal(
                _changed(parent, request, "env", "wrappers", "env_kwargs") or ["env"],
                f"The parent's policy sees {in_words(old_task.observations.space)} and acts in "
                f"{in_words(old_task.actions.space)}; this would make them "
                f"{in_words(task.observations.space)} and {in_words(task.actions.space)}. "
                "Launch a new run instead.",
            )
    plan = resolve(fork.request, fork.gpu)

    def build(task: Task, params: Settings) -> Agent[Any]:
        return algorithm(task, algorithm.Params.model_validate(params), np.random.default_rng(0))

    old, new = build(old_task, parent.params), build(task, plan.spec.params)
    outlines = [(_policy_outline, _SHAPES_POLICY), (_state_outline, _SHAPES_STATE)]
    for outline, why in outlines[: 1 if fork.weights_only else 2]:
        if outline(new) == outline(old):
            continue
        params = {k: v for k, v in plan.spec.params.items() if v != parent.params.get(k)}
        blamed = []
        for name, value in params.items():
            # One that is valid only together with another change is judged with that one.
            with suppress(Refused, ValidationError):
                if outline(build(old_task, parent.params | {name: value})) != outline(old):
                    blamed.append(f"params.{name}")
        others = _changed(parent, request, "action_mask", "wrappers")
        raise _refusal(blamed or others or [f"params.{name}" for name in params] or ["env"], why)
    if fork.weights_only:
        new.adopt(old.policy())
    return plan


def _changed(parent: RunSpec, request: RunRequest, *names: str) -> list[str]:
    return [name for name in names if getattr(request, name) != getattr(parent, name)]


def _refusal(fields: list[str], message: str) -> Refused:
    return Refused(*(Problem(field=field, message=message) for field in fields))


def _policy_outline(agent: Agent[Any]) -> object:
    contents = agent.policy().contents().items()
    return {name: each.shape if isinstance(each, np.ndarray) else each for name, each in contents}


def _state_outline(agent: Agent[Any]) -> object:
    state, memory = agent.state().items(), agent.memory
    shapes = {name: each.shape if isinstance(each, np.ndarray) else None for name, each in state}
    return shapes, agent.copies, memory and (memory.capacity, memory.row_bytes)
