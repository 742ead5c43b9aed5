"""Turns a request into a complete spec, or refuses it by field."""

import inspect
import math
import secrets
from contextlib import closing
from typing import Any, Literal

import numpy as np
import torch
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from gymdeck.messages.base import Input, Refused, unknown
from gymdeck.messages.spec import NO_PRESET, Goal, Plan, RunRequest, RunSpec, Settings
from gymdeck_worker.algorithms import ALGORITHMS
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.environments.arguments import as_meant
from gymdeck_worker.environments.builtin import goal_of
from gymdeck_worker.environments.foreign import seed_global_generators, takes
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.environments.wrappers import TimeLimit
from gymdeck_worker.faults import EnvironmentFault, in_a_sentence
from gymdeck_worker.learning import compiler
from gymdeck_worker.learning.agent import Agent
from gymdeck_worker.learning.task import Task
from gymdeck_worker.training.setup import task_of

EPISODE_CAP = 10_000
"""Many environments end their episodes by themselves, and a game of Pong can last thousands."""
NO_TIME_LIMIT = (
    "Gymnasium knows of no time limit for this environment. If its episodes can go on for ever, "
    "add the time_limit wrapper."
)
_EVALUATIONS = 40
_FEWEST_EVALUATIONS = 5
_SHORT_EPISODE = 500
_STEPS_PER_EPISODE = 200
_COMPILE_SECONDS = 30


def resolve(given: Settings, gpu: bool | None = None) -> Plan:
    request = RunRequest.model_validate(given)
    assert request.env and request.algorithm
    algorithm = ALGORITHMS[request.algorithm]
    if request.steps is None and request.episodes is None:
        request.steps = algorithm.default_steps
    recipe = Recipe(request.env, request.env_kwargs, request.wrappers)

    with closing(open_arena(recipe, "env_kwargs")) as arena:
        task = task_of(arena, recipe, algorithm.view, masked=request.action_mask)
        if reason := algorithm.misfit(task):
            fitting = [id_ for id_, why in misfits(arena, recipe).items() if not why]
            raise Refused.because(
                "algorithm",
                f"{algorithm.title} cannot learn {request.env}. {reason} "
                f"These can: {', '.join(fitting)}.",
            )
        params = _params(algorithm, task, request)
        if request.action_mask:
            _check_mask(arena, recipe)
        own_limit = arena.time_limit
    evaluated_limit = _check_evaluation(request, task) if request.eval_env_kwargs else own_limit
    # Building the agent is the surest test of its parameters. Its memory is never touched.
    agent = algorithm(task, params, np.random.default_rng(0))

    notes = []
    cut_at = next((each.steps for each in recipe.chosen if isinstance(each, TimeLimit)), None)
    plan = request.evaluation
    plan.max_steps = plan.max_steps or evaluated_limit or cut_at or EPISODE_CAP
    if not (own_limit or cut_at):
        notes.append(f"{NO_TIME_LIMIT} Evaluation and video stop at {plan.max_steps:,} steps.")
    _settle_evaluation(request, task)

    goal = request.goal
    if "goal" not in request.model_fields_set and (value := goal_of(request.env)) is not None:
        goal = Goal(value=value)
    device = _device(request, agent, torch.cuda.is_available() if gpu is None else gpu)
    settled = {
        "preset": request.preset or NO_PRESET,
        "seed": secrets.randbelow(100_000) if request.seed is None else request.seed,
        "params": params.model_dump(mode="json"),
        "wrappers": [wrapper.as_data() for wrapper in recipe.chosen],
        "env_kwargs": as_meant(recipe.creator, request.env_kwargs),
        "eval_env_kwargs": as_meant(recipe.creator, request.eval_env_kwargs),
        "goal": goal,
        "stop_when_solved": goal is not None and request.stop_when_solved is not False,
        "device": device,
        "compile": _compile(request, agent, device, notes),
    }
    return Plan(spec=RunSpec.model_validate(dict(request) | settled), notes=notes)


def open_arena(recipe: Recipe, field: str) -> Arena:
    """Makes the environment, and blames a failure on `field` if that holds any arguments."""
    seed_global_generators(0)
    for name in recipe.kwargs:
        if name not in ("max_episode_steps", "render_mode") and not takes(recipe.creator, name):
            known = [*inspect.signature(recipe.creator).parameters, "max_episode_steps"]
            raise Refused.because(f"{field}.{name}", unknown("argument", name, known))
    try:
        return Arena(recipe, "coordinates", masked=False, training=True)
    except Refused:
        raise
    except (Exception, SystemExit) as error:
        blamed = field if recipe.kwargs or isinstance(error, TypeError) else "env"
        message = f"The environment cannot be made. {in_a_sentence(error)}"
        raise Refused.because(blamed, message) from error


def misfits(arena: Arena, recipe: Recipe) -> dict[str, str | None]:
    """For each algorithm, why it cannot learn this environment, or None if it can."""
    tasks = {view: task_of(arena, recipe, view) for view in ("features", "coordinates")}

    def reason(algorithm: type[Agent[Any]]) -> str | None:
        try:
            return algorithm.misfit(tasks[algorithm.view])
        except Exception as error:
            return f"Trying the environment out failed. {in_a_sentence(error)}"

    return {id_: reason(algorithm) for id_, algorithm in ALGORITHMS.items()}


def _params(algorithm: type[Agent[Any]], task: Task, request: RunRequest) -> Input:
    budget = {"step": request.steps, "episode": request.episodes}
    # Defaults are dumped first, so that their schedules are settled too.
    fields = algorithm.Params.model_fields
    defaults = {
        name: to_jsonable_python(field.get_default(call_default_factory=True))
        for name, field in fields.items()
        if not field.is_required()
    }
    if not request.params.keys() >= fields.keys():
        defaults |= algorithm.defaults(task)
    try:
        return algorithm.Params.model_validate(defaults | request.params, context=budget)
    except ValidationError as error:
        raise Refused.from_errors(error.errors(), "params") from None


def _settle_evaluation(request: RunRequest, task: Task) -> None:
    """Fills in how often to evaluate and how many episodes to score, from their length."""
    plan = request.evaluation
    assert plan.max_steps
    is_cheap = plan.max_steps <= _SHORT_EPISODE and not task.observations.image
    if is_cheap and "test_episodes" not in plan.model_fields_set:
        plan.test_episodes = 100
    if plan.every is None:
        plan.unit = "step" if request.steps else "episode"
        budget = request.steps or request.episodes or 1
        # In a short run, so many evaluations would take far longer than the training.
        cost = plan.episodes * (plan.max_steps if request.steps else 1)
        plan.every = math.ceil(max(budget / _EVALUATIONS, min(cost, budget / _FEWEST_EVALUATIONS)))


def _check_mask(arena: Arena, recipe: Recipe) -> None:
    if arena.actions.kind == "continuous":
        raise Refused.because("action_mask", "Continuous actions cannot be masked.")
    with closing(Arena(recipe, "coordinates", masked=True)) as masked:
        try:
            masked.reset(0)
        except EnvironmentFault as fault:
            raise Refused.because("action_mask", str(fault)) from None


def _check_evaluation(request: RunRequest, task: Task) -> int | None:
    """Returns the time limit that holds in evaluation."""
    assert request.env
    recipe = Recipe(request.env, request.env_kwargs | request.eval_env_kwargs, request.wrappers)
    with closing(open_arena(recipe, "eval_env_kwargs")) as arena:
        if not arena.fits(task.observations, task.actions):
            raise Refused.because(
                "eval_env_kwargs",
                "These change the environment's spaces, so the policy cannot act.",
            )
        return arena.time_limit


def _device(request: RunRequest, agent: Agent[Any], gpu: bool) -> Literal["cpu", "cuda"]:
    if request.device == "cuda" and not gpu:
        raise Refused.because("device", "No worker for this run has a CUDA GPU. Use auto or cpu.")
    if request.device == "auto":
        return "cuda" if agent.wants_gpu() and gpu else "cpu"
    return request.device


def _compile(
    request: RunRequest, agent: Agent[Any], device: str, notes: list[str]
) -> Literal["always", "never"]:
    """Looks at the request and the machine only, so that one request always trains the same way."""
    if request.compile == "never":
        return "never"
    if device == "cuda":
        return "always"
    steps = request.steps or (request.episodes or 0) * _STEPS_PER_EPISODE
    pays = not agent.task.observations.image and agent.compiling_saves(steps) > _COMPILE_SECONDS
    if request.compile == "auto" and not pays:
        return "never"
    if compiler.available():
        return "always"
    if request.compile == "always":
        raise Refused.because("compile", "This worker has no C++ compiler. Use auto or never.")
    notes.append("Training without compiling, as this worker has no C++ compiler.")
    return "never"
