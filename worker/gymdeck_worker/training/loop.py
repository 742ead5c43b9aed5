"""The one training loop. It owns the environments, the budget, evaluation, saving and reporting."""

import platform
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from statistics import fmean
from typing import Any, NoReturn

import gymnasium
import numpy as np
import torch

import gymdeck
from gymdeck.messages.jobs import WEIGHTS_FILE, Branch, Ended, Policy, SnapshotTaken, Started, Train
from gymdeck.messages.runs import EVALUATION, Snapshot
from gymdeck_worker import sources
from gymdeck_worker.algorithms import ALGORITHMS
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.environments.foreign import seed_global_generators
from gymdeck_worker.environments.groups import LocalGroup, SubprocessGroup
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.faults import in_a_sentence, traceback_of
from gymdeck_worker.learning.schedules import Clock
from gymdeck_worker.learning.state import Stateful
from gymdeck_worker.learning.updates import Engine
from gymdeck_worker.snapshots import TrainedPolicy, knowledge_in
from gymdeck_worker.training.checkpoints import Checkpoints
from gymdeck_worker.training.copies import Copies
from gymdeck_worker.training.evaluation import Evaluator
from gymdeck_worker.training.judge import Judge
from gymdeck_worker.training.recorder import Outlet, Recorder
from gymdeck_worker.training.setup import task_of
from gymdeck_worker.training.timing import Pace

_LIVE_SECONDS = 0.5


class _Halt(Exception):
    """Leaves whatever is being done, at a point where a checkpoint is whole."""


def train(
    job: Train,
    outlet: Outlet,
    imports: Sequence[str] = (),
    abandon: Callable[[], NoReturn] | None = None,
) -> Ended:
    """Runs one attempt to its end."""
    clock = Clock()
    recorder, run = Recorder(outlet, clock, abandon), None
    try:
        with ExitStack() as closers:
            sources.load_all(imports)
            run = Training(job, outlet, recorder, clock, closers)
            outlet.send(Started(versions=_versions(), sources=sources.hashes()))
            ended = run.run()
    except BaseException as error:
        place = f"At step {clock.step + run.stepping:,}: " if run else ""
        ended = Ended(
            outcome="failed", error=place + in_a_sentence(error), traceback=traceback_of(error)
        )
    # Without a restored clock, a batch would set the run's progress back to zero.
    if run and run.under_way:
        recorder.flush()
    return ended


def _versions() -> dict[str, str]:
    libraries = {each.__name__: str(each.__version__) for each in (gymdeck, gymnasium, torch, np)}
    return {"python": platform.python_version(), **libraries}


def _machine() -> list[str]:
    """What decides how sums are rounded, and what an environment does."""
    kernels = torch.backends.cpu.get_cpu_capability()
    libraries = (str(each.__version__) for each in (gymnasium, torch, np))
    return [platform.system(), platform.machine(), kernels, *libraries]


class Training(Stateful):
    saved = [
        *("clock", "agent", "copies", "judge", "_recorder"),
        *("_snapshots", "_evaluated_at", "_evaluation_due", "_machine"),
    ]

    def __init__(
        self, job: Train, outlet: Outlet, recorder: Recorder, clock: Clock, closers: ExitStack
    ) -> None:
        self._job, self._outlet, self._recorder, self.clock = job, outlet, recorder, clock
        self.spec = spec = job.spec
        torch.set_num_threads(spec.threads)
        # Left to itself, cuDNN sums in a different order each time.
        torch.backends.cudnn.deterministic = True
        seed_global_generators(spec.seed)

        algorithm, recipe = ALGORITHMS[spec.algorithm], Recipe.for_training(spec)
        make = partial(Arena, recipe, algorithm.view, spec.action_mask, training=True)
        engine = Engine(
            spec.device, spec.compile == "always", recorder.waiting, partial(recorder.log, "note")
        )
        with closing(make()) as probe:
            task = task_of(
                probe, recipe, algorithm.view, masked=spec.action_mask, engine=engine, clock=clock
            )
        params = algorithm.Params.model_validate(spec.params)
        self.agent = algorithm(task, params, np.random.default_rng(spec.seed))

        count = self.agent.copies
        group = (
            SubprocessGroup(make, count, spec.processes, spec.seed)
            if spec.processes
            else LocalGroup(make, count)
        )
        closers.callback(group.close)
        self.copies = Copies(group, task, count, spec.seed)
        evaluator = Evaluator(spec, task.observations, self._attend)
        closers.callback(evaluator.close)
        self.judge = Judge(spec, evaluator)
        recorder.standing = lambda: (self.judge.recent_return, self.judge.solved)

        self._checkpoints = Checkpoints(outlet, job.attempt, self, self.agent.memory)
        self._told_of_cap = False
        self._pace, self._live_due = Pace(), 0.0
        self._snapshots, self._evaluated_at, self._evaluation_due = 0, [0, 0], False
        self.under_way = self.stepping = False
        self._machine = _machine()

    def run(self) -> Ended:
        files, branch = self._job.checkpoint, self._job.branch
        if branch and files == [WEIGHTS_FILE]:
            self._adopt(branch)
        elif files:
            self._resume(branch)
        else:
            self._begin()
        try:
            while True:
                done = self._spent() or self.judge.satisfied
                if self._evaluation_due or (done and self._evaluated_at != self._position()):
                    self._evaluate()
                elif done:
                    break
                else:
                    self._step()
                    self._attend()
            self._save()
            self._recorder.activity = "Scoring"
            score, final_score = self.judge.scores(self._snapshot())
            return Ended(outcome="finished", score=score, final_score=final_score)
        except _Halt:
            self._keep()
            self._save()
            return Ended(outcome="stopped" if self._outlet.directive.stop else "interrupted")

    def _begin(self) -> None:
        self._recorder.stopwatch.set(0)
        self.under_way = True
        self.copies.start()
        self._keep()

    def _adopt(self, branch: Branch) -> None:
        self.clock.step, self.clock.episode = branch.now.step, branch.now.episode
        self._recorder.stopwatch.set(branch.now.seconds)
        self.under_way, self._snapshots = True, branch.snapshots
        snapshot = self._outlet.fetch(WEIGHTS_FILE)
        self.agent.recall(knowledge_in(snapshot))
        self.agent.adopt(TrainedPolicy.from_bytes(snapshot).policy)
        self.copies.start(branch.now.episode + self.agent.copies)

    def _resume(self, branch: Branch | None) -> None:
        recorder, machine = self._recorder, self._machine
        recorder.stopwatch.set(self._checkpoints.load_state(self._job.checkpoint))
        if branch and branch.new_task:
            self.judge.forget()
        if branch and branch.new_seed:
            fresh = np.random.default_rng([self.spec.seed, self.clock.step])
            self.agent.rng.bit_generator.state = fresh.bit_generator.state
        self.under_way, causes = True, []
        with recorder.waiting("Restoring the checkpoint"):
            self._checkpoints.load_memory()
            if branch and branch.new_env:
                self.copies.start()
            elif not self.copies.replay():
                causes.append("with new episodes, as the environment did not repeat the open ones")
        if self._machine != machine:
            causes.append("on another kind of machine, or with other versions of the libraries")
            self._machine = machine
        if causes:
            recorder.log(
                "mark",
                f"Resumed at step {self.clock.step:,} {', and '.join(causes)}. From here the run "
                "may differ from one that was never stopped.",
            )

    def _step(self) -> None:
        clock, copies, recorder = self.clock, self.copies, self._recorder
        moves = self.agent.explore(copies.observations, copies.masks)
        self.stepping = True
        step, results = copies.step(moves)
        self.stepping = False
        steps = len(step.copies) if step else 0
        clock.advance(steps, len(results))
        if results:
            seconds = recorder.stopwatch.read()
            for episode, result in enumerate(results, clock.episode - len(results) + 1):
                recorder.episode(result, clock.step, episode, seconds)
                self.judge.count_episode(result.total, clock.step, episode, seconds)
            # Viewers need not wait for a long round of learning.
            if recorder.due:
                recorder.flush()
        if step and (metrics := self.agent.learn(step)):
            recorder.metrics(metrics)
        plan = self.spec.evaluation
        self._evaluation_due = bool(plan.every and clock.crossed(plan.every, plan.unit))
        while (pace := self._outlet.directive.max_steps_per_second) and (
            delay := self._pace.delay(steps, pace)
        ) > 0.005:
            time.sleep(min(delay, 0.1))
            self._attend()
            steps = 0

    def _attend(self) -> None:
        """Called often, and only where the state is whole: reports, saves, and obeys a stop."""
        outlet = self._outlet
        if outlet.directive.stop or outlet.leaving:
            raise _Halt
        if self._recorder.due:
            self._recorder.flush()
        if (now := time.monotonic()) >= self._live_due and outlet.directive.watched:
            outlet.offer(Policy(step=self.clock.step), self._snapshot())
            # However large the policy, watching takes at most 2% of the time.
            self._live_due = now + max(_LIVE_SECONDS, 50 * (time.monotonic() - now))
        if self._checkpoints.due:
            self._save()

    def _spent(self) -> bool:
        # Episodes can end without a step, so a budget in steps caps them too.
        steps, episodes = self.spec.steps, self.spec.episodes or self.spec.steps
        return bool(
            (steps and self.clock.step >= steps) or (episodes and self.clock.episode >= episodes)
        )

    def _position(self) -> list[int]:
        return [self.clock.step, self.clock.episode]

    def _evaluate(self) -> None:
        recorder, snapshot = self._recorder, self._snapshot()
        recorder.activity = "Evaluating"
        trial, best = self.judge.evaluate(self.agent.policy(), snapshot, recorder.now())
        recorder.activity = "Training"
        if trial.capped and not self._told_of_cap:
            self._told_of_cap = True
            recorder.log(
                "note",
                f"{trial.capped} of {len(trial.results)} evaluation episodes had not ended after "
                f"{self.spec.evaluation.max_steps:,} steps, and count with their return so far. "
                "To play longer ones, raise evaluation.max_steps.",
            )
        values = {EVALUATION: trial.mean}
        if any("is_success" in result.info for result in trial.results):
            values["evaluation/is_success"] = fmean(
                each.info.get("is_success", 0) for each in trial.results
            )
        recorder.values(values)
        self._keep(trial.mean, best)
        self._evaluated_at, self._evaluation_due = self._position(), False

    def _snapshot(self, knowledge: Mapping[str, Any] = {}) -> bytes:
        task, recipe = self.agent.task, Recipe.for_evaluation(self.spec)
        return TrainedPolicy(
            self.agent.policy(),
            task.observations,
            task.actions,
            task.masked,
            recipe,
            self.clock.step,
        ).to_bytes(knowledge)

    def _keep(self, mean: float | None = None, best: bool = False) -> None:
        # A fork from here needs all earlier episodes, and a new critic would spoil a good actor.
        self._recorder.flush()
        data = self._snapshot(self.agent.knowledge())
        snapshot = Snapshot(id=self._snapshots, mean=mean, **self._recorder.now().model_dump())
        self._outlet.send(SnapshotTaken(snapshot=snapshot, best=best), data)
        self._snapshots += 1

    def _save(self) -> None:
        self._recorder.flush()
        self._checkpoints.save(self._recorder.now())
