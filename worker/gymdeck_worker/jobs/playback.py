"""A trained policy at work: evaluated, filmed, or streamed to viewers."""

import io
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from fractions import Fraction
from itertools import count, islice
from typing import Literal, NamedTuple

import numpy as np
import psutil
from websockets.sync.client import ClientConnection

from gymdeck import limits
from gymdeck.messages.base import Refused
from gymdeck.messages.insight import Stress
from gymdeck.messages.jobs import Evaluate, Film, Play, Policy, pack
from gymdeck.messages.runs import Evaluation
from gymdeck.messages.spec import RunSpec
from gymdeck.messages.viewers import Control, Frame
from gymdeck_worker.arrays import Array
from gymdeck_worker.environments.arena import Arena, Outcome
from gymdeck_worker.environments.camera import Camera, to_jpeg
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.insight.rehearsal import stressed_trial
from gymdeck_worker.jobs.connection import read
from gymdeck_worker.snapshots import TrainedPolicy
from gymdeck_worker.training.evaluation import Evaluator

_MOST_FRAMES_PER_SECOND = 60
_REST_SECONDS = 0.4
_SHOWN_NUMBERS = 16


def check_still_fits(spec: RunSpec, trained: TrainedPolicy) -> None:
    """An imported environment may have been edited since the policy learned it."""
    with closing(Arena(Recipe.for_evaluation(spec), trained.observations.view, False)) as arena:
        if not arena.fits(trained.observations, trained.actions):
            raise Refused.because(
                "env", "The environment's spaces have changed since this run. Run it again."
            )


def evaluate(task: Evaluate, trained: TrainedPolicy) -> Evaluation:
    seeds = range(task.seed, task.seed + task.episodes)
    if task.stress != Stress():
        trial = stressed_trial(task.spec, trained, task.stress, seeds)
    else:
        with closing(Evaluator(task.spec, trained.observations, lambda: None)) as evaluator:
            trial = evaluator.play(trained.policy, seeds)
    return Evaluation(
        snapshot=task.snapshot,
        mean=trial.mean,
        std=float(np.std(trial.returns)),
        returns=trial.returns,
        lengths=[result.length for result in trial.results],
        capped=trial.capped,
    )


def film(task: Film, trained: TrainedPolicy) -> bytes:
    import av

    file = io.BytesIO()
    with closing(_camera(task.spec, trained)) as camera, av.open(file, "w", format="mp4") as video:
        rate = Fraction(camera.steps_per_second).limit_denominator(100)
        stream = video.add_stream("h264", rate, options={"preset": "veryfast", "crf": "20"})
        beats = _episode(camera.arena, lambda: trained, task.spec, task.seed)
        for beat in islice(beats, limits.VIDEO_FRAMES):
            if (image := camera.shoot().image) is None:
                raise Refused.because("env", f"There is no video. {camera.why_no_image}")
            # H.264 needs even dimensions.
            image = np.pad(
                image, [(0, image.shape[0] % 2), (0, image.shape[1] % 2), (0, 0)], "edge"
            )
            if not beat.step:
                stream.height, stream.width, _ = image.shape
            video.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="rgb24")))
        video.mux(stream.encode())
    return file.getvalue()


class Player:
    """Plays at the environment's natural speed, and leaves frames out where drawing is too slow."""

    def __init__(
        self, task: Play, trained: TrainedPolicy, socket: ClientConnection, control: Control
    ) -> None:
        self._task, self._trained, self._socket, self._control = task, trained, socket, control

    def run(self) -> None:
        task = self._task
        with closing(_camera(task.spec, self._trained)) as camera:
            for episode in count():
                seed = episode if task.seed is None else task.seed
                due = shown = -math.inf
                for beat in _episode(camera.arena, lambda: self._trained, task.spec, seed):
                    period = 1 / camera.steps_per_second / self._control.speed
                    now = time.monotonic()
                    on_time = now - due < 2 * period or now - shown > 0.1
                    if beat.ended or (on_time and now - shown > 0.8 / _MOST_FRAMES_PER_SECOND):
                        self._show(camera, beat, seed)
                        shown = now
                    if not episode and not beat.step:
                        _give_way_to_training()
                    due = max(due if beat.step else time.monotonic(), now - 0.25) + period
                    # A rest shows how it ended, but must not freeze a run of short episodes.
                    rest = min(_REST_SECONDS, beat.step * period / 4) if beat.ended else 0
                    due = self._wait(due + rest)

    def _wait(self, due: float) -> float:
        """Obeys messages until `due`, which a pause moves."""
        while True:
            paused = self._control.paused
            try:
                data = self._socket.recv(None if paused else max(0, due - time.monotonic()))
            except TimeoutError:
                return due
            message, payload = read(data)
            if isinstance(message, Policy):
                self._trained = TrainedPolicy.from_bytes(payload)
            elif isinstance(message, Control):
                self._control, due = message, time.monotonic()

    def _show(self, camera: Camera, beat: "_Beat", seed: int) -> None:
        shot, arena = camera.shoot(), camera.arena
        seen = (
            [] if arena.observations.image else beat.outcome.observation[:_SHOWN_NUMBERS].tolist()
        )
        frame = Frame(
            image=shot.image is not None,
            text=shot.text,
            why_no_image=camera.why_no_image,
            policy_step=self._trained.step,
            seed=seed,
            step=beat.step,
            observation=seen,
            action=[]
            if beat.action is None
            else arena.actions.numbers(beat.action)[:_SHOWN_NUMBERS].tolist(),
            reward=beat.outcome.reward,
            total_reward=arena.result().total,
            ended=beat.ended,
        )
        self._socket.send(pack(frame, b"" if shot.image is None else to_jpeg(shot.image)))


class _Beat(NamedTuple):
    step: int
    action: Array | None
    outcome: Outcome
    ended: Literal["terminated", "truncated", "capped"] | None = None


def _camera(spec: RunSpec, trained: TrainedPolicy) -> Camera:
    return Camera(Recipe.for_evaluation(spec), trained.observations.view, spec.action_mask)


def _episode(
    arena: Arena, trained: Callable[[], TrainedPolicy], spec: RunSpec, seed: int
) -> Iterator[_Beat]:
    yield (beat := _Beat(0, None, arena.reset(seed)))
    while not beat.ended:
        before = beat.outcome
        masks = None if before.mask is None else before.mask[None]
        action = trained().policy.act(before.observation[None], masks)[0]
        beat = _Beat(beat.step + 1, action, arena.step(action))
        if beat.outcome.result:
            beat = beat._replace(ended="terminated" if beat.outcome.terminated else "truncated")
        elif beat.step == spec.evaluation.max_steps:
            beat = beat._replace(ended="capped")
        yield beat


def _give_way_to_training() -> None:
    process = psutil.Process()
    if sys.platform == "win32":
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        process.nice(max(process.nice(), 10))
