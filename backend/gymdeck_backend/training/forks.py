"""Branching a run. The fork gets its own copy of all that came before the branch point."""

import json
from typing import Any

from sqlalchemy.orm import Session

from gymdeck import limits
from gymdeck.messages.base import Refused
from gymdeck.messages.jobs import WEIGHTS_FILE, Branch, ResolveFork
from gymdeck.messages.runs import ForkRequest, LogLine, Moment, Parent, Snapshot, spec_changes
from gymdeck.messages.spec import Plan, RunSpec
from gymdeck_backend.fleet.jobs import Jobs
from gymdeck_backend.fleet.workers import Fleet, usable_env
from gymdeck_backend.storage import bundles, runs, series, snapshots
from gymdeck_backend.storage.bundles import Entry, Manifest, Outcome
from gymdeck_backend.storage.store import Store
from gymdeck_backend.storage.tables import Checkpoint, RunRow
from gymdeck_backend.training.attempts import Attempts
from gymdeck_backend.training.planner import BUDGET, THRESHOLDS, ask_for_plan, lay_over
from gymdeck_backend.training.queue import Queue

_OF_THE_ENV = ("env", "env_kwargs", "wrappers", "action_mask")
_OF_THE_TASK = ("eval_env_kwargs", "evaluation.max_steps", "goal", "stop_after_streak")


class Forks:
    def __init__(
        self, store: Store, fleet: Fleet, jobs: Jobs, queue: Queue, attempts: Attempts
    ) -> None:
        self._store = store
        self._fleet = fleet
        self._jobs = jobs
        self._queue = queue
        self._attempts = attempts

    async def plan(self, run: str, request: ForkRequest) -> Plan:
        parent = (await self._store.row(run)).spec
        fields = _lay_over(parent, request)
        fields["env"] = env = usable_env(await self._fleet.runnable_catalog(), fields["env"]).id
        if env != parent.env:
            for name in THRESHOLDS - request.model_fields_set:
                del fields[name]
        worker = await self._fleet.worker_for(env, parent.algorithm, gpu=fields["device"] != "cpu")
        needed = worker.imports(env, [parent.algorithm], fields["wrappers"])
        needed += worker.imports(parent.env, [], parent.wrappers)
        imports = [source for source in worker.sources if source in needed]
        task = ResolveFork(
            request=fields,
            parent=parent,
            weights_only=request.snapshot is not None,
            gpu=worker.gpus > 0,
        )
        return await ask_for_plan(self._jobs, worker, task, imports)

    async def create(self, run: str, request: ForkRequest, plan: Plan) -> RunRow:
        files = self._store.files

        def gather(session: Session, row: RunRow) -> Manifest:
            manifest, start = bundles.describe(session, row), None
            if request.snapshot is not None:
                start = snapshots.find(session, row, str(request.snapshot))
                manifest.checkpoint = _checkpoint_at(session, row, manifest, start)
            _cut_to_checkpoint(manifest)
            _branch(manifest, row, request, plan, start)
            bundles.lay_out(session, files, run, manifest, folder)
            if start:
                files.share(files.snapshot(run, start.id), folder / "checkpoint" / WEIGHTS_FILE)
                manifest.checkpoint.files = [WEIGHTS_FILE]
            return manifest

        if request.snapshot is None:
            await self._attempts.checkpoint_now(run)
        async with self._store.staging() as folder:
            async with self._store.lock(run):
                manifest = await self._store.read(run, gather)
            row = await self._store.admit(manifest, folder)
            self._queue.add(row)
        return row


def _lay_over(parent: RunSpec, request: ForkRequest) -> dict[str, Any]:
    fields = parent.model_dump(mode="json")
    given = request.model_dump(mode="json", exclude_unset=True, exclude={"snapshot"})
    for name in ("algorithm", "preset"):
        if given.pop(name, fields[name]).lower() != fields[name].lower():
            raise Refused.because(
                name, f"A fork keeps its parent's {name}, {fields[name]}. Launch a new run instead."
            )
    time_limits = [given.get(name, {}) for name in ("env_kwargs", "eval_env_kwargs")]
    if given.get("env", parent.env) != parent.env or any(
        "max_episode_steps" in each for each in time_limits
    ):
        fields["evaluation"]["max_steps"] = None
    return lay_over(fields, given)


def _checkpoint_at(session: Session, row: RunRow, manifest: Manifest, at: Snapshot) -> Checkpoint:
    lengths = {}
    for key in manifest.series:
        rows = series.read(session, row.id, key)
        earlier = (rows[:, series.STEP] <= at.step) & (rows[:, series.EPISODE] <= at.episode)
        lengths[key] = int(earlier.sum())
    manifest.log = [each for each in manifest.log if each.line.step <= at.step]
    return Checkpoint(
        now=Moment(step=at.step, episode=at.episode, seconds=at.seconds),
        series={key: length for key, length in lengths.items() if length},
        last_log_line=len(manifest.log),
        latest_snapshot=at.id,
    )


def _cut_to_checkpoint(manifest: Manifest) -> None:
    checkpoint = manifest.checkpoint
    latest = -1 if checkpoint.latest_snapshot is None else checkpoint.latest_snapshot
    manifest.series = checkpoint.series
    manifest.snapshots = [each for each in manifest.snapshots if each.id <= latest]
    manifest.log = manifest.log[: checkpoint.last_log_line]


def _branch(
    manifest: Manifest, parent: RunRow, request: ForkRequest, plan: Plan, start: Snapshot | None
) -> None:
    """Turns the parent's manifest, cut at the branch point, into the fork's."""
    checkpoint, spec, given = manifest.checkpoint, plan.spec, request.model_fields_set
    now, earlier = checkpoint.now, checkpoint.branch
    changes = spec_changes(parent.spec, spec)
    new_env = any(name.startswith(_OF_THE_ENV) for name in changes)
    new_task = new_env or any(name.startswith(_OF_THE_TASK) for name in changes)
    # As in an extended run, what has ended the parent does not end the fork at once.
    was_solved = parent.solved and parent.solved.step <= now.step
    if was_solved and not new_task and "stop_when_solved" not in given:
        spec.stop_when_solved = False
    if parent.status == "finished" and not (start or new_task):
        spec.stop_after_streak = None
    if new_task:
        checkpoint.solved = checkpoint.best_snapshot = checkpoint.recent_return = None
    checkpoint.branch = Branch(
        now=now,
        snapshots=0 if checkpoint.latest_snapshot is None else checkpoint.latest_snapshot + 1,
        # The parent may be a fork that has not trained yet.
        new_env=new_env or bool(earlier and earlier.new_env),
        new_task=new_task or bool(earlier and earlier.new_task),
        new_seed="seed" in changes or bool(earlier and earlier.new_seed),
    )
    _leave_a_budget(spec, now, is_given=bool(given & BUDGET))

    listed = ", ".join(
        f"{name} = {json.dumps(value, ensure_ascii=False)}"
        for name, value in spec_changes(parent.spec, spec).items()
    )
    point = f"snapshot {start.id}" if start else "the checkpoint"
    text = f"Forked from {point} of {parent.name}, {f'with {listed}' if listed else 'unchanged'}."
    lines = [LogLine(kind="mark", text=text, **now.model_dump())]
    lines += [LogLine(kind="note", text=note, **now.model_dump()) for note in plan.notes]
    manifest.log += [Entry(line=line, permanent=True) for line in lines]
    manifest.name = request.name or f"{parent.name[: limits.NAME_CHARACTERS - 7]} (fork)"
    manifest.tags = request.tags if "tags" in given else parent.tags
    manifest.spec, manifest.created_at = spec, runs.utc_now()
    manifest.outcome = Outcome(
        status="queued",
        now=now,
        recent_return=checkpoint.recent_return,
        solved=checkpoint.solved,
        best_snapshot=checkpoint.best_snapshot,
        parent=Parent(id=parent.id, name=parent.name, at=now, snapshot=start and start.id),
    )


def _leave_a_budget(spec: RunSpec, now: Moment, is_given: bool) -> None:
    """A fork whose parent has spent the budget trains as long again."""
    for name, used in (("steps", now.step), ("episodes", now.episode)):
        if (budget := getattr(spec, name)) is not None and budget <= used:
            if is_given:
                raise Refused.because(
                    name, f"It is the total, and the fork begins at {used:,}. Give more."
                )
            setattr(spec, name, min(used + budget, limits.STEPS))
