"""A policy that plays without end, as a stream of frames."""

import math
import sys
import time
from itertools import count

import psutil
from websockets.sync.client import ClientConnection

from gymdeck.messages.jobs import Play, Policy, pack
from gymdeck.messages.viewers import Control, Frame
from gymdeck_worker.arrays import Array
from gymdeck_worker.environments.camera import Camera, to_jpeg
from gymdeck_worker.insight.rehearsal import Rehearsal
from gymdeck_worker.jobs.connection import read
from gymdeck_worker.jobs.playback import on_camera
from gymdeck_worker.snapshots import TrainedPolicy

_MOST_FRAMES_PER_SECOND = 60
_REST_SECONDS = 0.4
_SHOWN_NUMBERS = 16


def play(task: Play, trained: TrainedPolicy, socket: ClientConnection, control: Control) -> None:
    with on_camera(task.spec, trained) as (camera, rehearsal):
        player = _Player(camera, rehearsal, socket, control)
        for episode in count():
            player.play(episode if task.seed is None else task.seed)


class _Player:
    """Plays at the environment's natural speed, and leaves frames out where drawing is too slow."""

    def __init__(
        self, camera: Camera, rehearsal: Rehearsal, socket: ClientConnection, control: Control
    ) -> None:
        self._camera, self._rehearsal = camera, rehearsal
        self._socket, self._control = socket, control

    def play(self, seed: int) -> None:
        rehearsal = self._rehearsal
        due = shown = -math.inf
        for action in rehearsal.play(seed):
            period = 1 / self._camera.steps_per_second / self._control.speed
            now = time.monotonic()
            on_time = now - due < 2 * period or now - shown > 0.1
            if rehearsal.ended or (on_time and now - shown > 0.8 / _MOST_FRAMES_PER_SECOND):
                self._show(action, seed)
                shown = now
            if not rehearsal.steps:
                _give_way_to_training()
            due = max(due if rehearsal.steps else time.monotonic(), now - 0.25) + period
            # A rest shows how it ended, but must not freeze a run of short episodes.
            rest = min(_REST_SECONDS, rehearsal.steps * period / 4) if rehearsal.ended else 0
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
                self._rehearsal.trained = TrainedPolicy.from_bytes(payload)
            elif isinstance(message, Control):
                self._control, due = message, time.monotonic()

    def _show(self, action: Array | None, seed: int) -> None:
        camera, rehearsal = self._camera, self._rehearsal
        shot, arena = camera.shoot(), camera.arena
        seen = [] if arena.observations.image else rehearsal.seen[:_SHOWN_NUMBERS].tolist()
        frame = Frame(
            image=shot.image is not None,
            text=shot.text,
            why_no_image=camera.why_no_image,
            policy_step=rehearsal.trained.step,
            seed=seed,
            step=rehearsal.steps,
            observation=seen,
            action=[]
            if action is None
            else arena.actions.numbers(action)[:_SHOWN_NUMBERS].tolist(),
            reward=rehearsal.outcome.reward,
            total_reward=arena.result().total,
            ended=rehearsal.ended,
        )
        self._socket.send(pack(frame, b"" if shot.image is None else to_jpeg(shot.image)))


def _give_way_to_training() -> None:
    process = psutil.Process()
    if sys.platform == "win32":
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        process.nice(max(process.nice(), 10))
