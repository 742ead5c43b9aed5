"""From what a person asked for to a complete spec."""

from typing import Any

from gymdeck.messages.base import Refused, look_up
from gymdeck.messages.catalog import Catalog, PresetInfo
from gymdeck.messages.jobs import Resolve, ResolveFork
from gymdeck.messages.spec import NESTED, NO_PRESET, Plan, RunRequest
from gymdeck_backend.errors import JobFailed
from gymdeck_backend.fleet.jobs import Jobs, value_of
from gymdeck_backend.fleet.worker import Worker, by_id
from gymdeck_backend.fleet.workers import Fleet, usable_env

RESOLVE_SECONDS = 120
BUDGET = {"steps", "episodes"}
THRESHOLDS = {"goal", "stop_after_streak"}
"""Dropped when the environment changes, as one's returns say nothing of another's."""


class Planner:
    def __init__(self, fleet: Fleet, jobs: Jobs) -> None:
        self._fleet = fleet
        self._jobs = jobs

    async def ready(self) -> Catalog:
        return await self._fleet.runnable_catalog()

    async def plan(self, request: RunRequest) -> Plan:
        fields = lay_over_preset(request, await self.ready())
        env, algorithm = fields["env"], fields["algorithm"]
        worker = await self._fleet.worker_for(env, algorithm, gpu=fields.get("device") != "cpu")
        imports = worker.imports(env, [algorithm], fields.get("wrappers", []))
        task = Resolve(request=fields, gpu=worker.gpus > 0)
        return await ask_for_plan(self._jobs, worker, task, imports)


async def ask_for_plan(
    jobs: Jobs, worker: Worker, task: Resolve | ResolveFork, imports: list[str]
) -> Plan:
    try:
        answer, _ = await jobs.ask(worker, task, imports, seconds=RESOLVE_SECONDS)
        return value_of(answer, Plan)
    except JobFailed as error:
        reason = f"{task.request['env']} could not be set up. {error}"
        raise Refused.because("env", reason) from error


def lay_over_preset(request: RunRequest, catalog: Catalog) -> dict[str, Any]:
    """The request's given fields over its preset's, with the catalog's own ids."""
    env, algorithm, preset = _identify(request, catalog)
    fields: dict[str, Any] = dict(preset.request) if preset else {}
    if preset and preset.env != env:
        fields = {name: value for name, value in fields.items() if name not in THRESHOLDS}
    return lay_over(fields, given_fields(request)) | {
        "env": env,
        "algorithm": algorithm,
        "preset": preset.id if preset else NO_PRESET,
    }


def given_fields(request: RunRequest) -> dict[str, Any]:
    given = request.model_dump(mode="json", exclude_unset=True)
    if "evaluation" in given:
        given["evaluation"] = request.evaluation.model_dump(exclude_unset=True, exclude_none=True)
    return given


def lay_over(below: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Settings are merged key by key, and a budget is replaced as a whole."""
    dropped = BUDGET if BUDGET & given.keys() else set()
    fields = {name: value for name, value in below.items() if name not in dropped}
    for name, value in given.items():
        fields[name] = fields.get(name, {}) | value if name in NESTED else value
    return fields


def _identify(request: RunRequest, catalog: Catalog) -> tuple[str, str, PresetInfo | None]:
    presets = by_id(catalog.presets)
    preset = None
    if request.preset:
        preset = presets.get(look_up("preset", "preset", request.preset, [*presets, NO_PRESET]))
    env = request.env or (preset and preset.env)
    algorithm = request.algorithm or (preset and preset.algorithm)

    problems = []
    try:
        if not env:
            raise Refused.because("env", "Give an environment, or a preset.")
        env = usable_env(catalog, env).id
    except Refused as refusal:
        problems += refusal.problems
    try:
        if not algorithm:
            raise Refused.because("algorithm", "Give an algorithm, or a preset.")
        algorithm = look_up("algorithm", "algorithm", algorithm, by_id(catalog.algorithms))
    except Refused as refusal:
        problems += refusal.problems
    if problems or not env or not algorithm:
        raise Refused(*problems)

    if preset and preset.algorithm != algorithm:
        raise Refused.because(
            "preset",
            f"The preset {preset.id!r} is for {preset.algorithm}, not {algorithm}. "
            "Leave out either the preset or the algorithm.",
        )
    if not request.preset:
        tuned = {
            (each.env.lower(), each.algorithm.lower()): each
            for each in presets.values()
            if each.kind == "tuned"
        }
        preset = tuned.get((env.lower(), algorithm.lower()))
    return env, algorithm, preset
