"""An episode that is sent step by step, as its viewer asks."""

from contextlib import closing
from typing import NoReturn

import numpy as np
from websockets.sync.client import ClientConnection

from gymdeck import limits
from gymdeck.messages.insight import Advance, Scene, Step
from gymdeck.messages.jobs import Inspect, pack
from gymdeck_worker.arrays import Array
from gymdeck_worker.environments.camera import Camera, Shot, to_jpeg
from gymdeck_worker.insight import names
from gymdeck_worker.insight.keyboard import Keyboard
from gymdeck_worker.insight.mind import Mind, finite
from gymdeck_worker.insight.rehearsal import Rehearsal, under
from gymdeck_worker.jobs.connection import read

_SHOWN_NUMBERS = 64
_SHOWN_PLANES = 16


class Inspection:
    def __init__(self, task: Inspect, mind: Mind, camera: Camera) -> None:
        spec, arena = task.spec, camera.arena
        self._task, self._mind, self._camera = task, mind, camera
        self._rehearsal = Rehearsal(spec, mind.trained, arena, task.stress)
        action_names, gamma = names.of_actions(spec.env, arena), spec.params.get("gamma")
        self._keyboard = Keyboard(spec.env, arena, action_names)
        self.scene = Scene(
            snapshot=task.snapshot,
            policy_step=mind.trained.step,
            steps_per_second=camera.steps_per_second,
            observation_names=names.of_observations(spec.env, arena)[:_SHOWN_NUMBERS],
            action_names=action_names,
            action_bounds=names.action_bounds(arena.actions),
            gamma=gamma if isinstance(gamma, int | float) else None,
            keys=self._keyboard.keys,
            turn_based=not arena.observations.continuous,
        )

    def begin(self) -> tuple[Step, bytes]:
        self._rehearsal.reset(self._task.seed)
        return self._report(None, by_hand=False)

    def advance(self, keys: list[str] | None) -> tuple[Step, bytes]:
        rehearsal = self._rehearsal
        action = self._choice if keys is None else self._keyboard.action(keys, rehearsal.steps)
        return self._report(rehearsal.step(action), by_hand=keys is not None)

    def _report(self, taken: Array | None, by_hand: bool) -> tuple[Step, bytes]:
        rehearsal, arena, pictures = self._rehearsal, self._camera.arena, self._task.pictures
        seen, mask, is_image = rehearsal.seen, rehearsal.outcome.mask, arena.observations.image
        self._choice = rehearsal.choice()
        values, scores, score_kind = self._mind.opinion(seen[None], rehearsal.masks)
        if scores is not None and mask is not None:
            scores = np.where(mask, scores, np.nan)
        shot = self._camera.shoot() if pictures else Shot()
        jpeg = b"" if shot.image is None else to_jpeg(shot.image)
        too_long = rehearsal.steps == limits.VIDEO_FRAMES
        step = Step(
            step=rehearsal.steps,
            text=shot.text,
            why_no_image=self._camera.why_no_image,
            picture_bytes=len(jpeg),
            observation=[] if is_image else seen[:_SHOWN_NUMBERS].tolist(),
            choice=names.places(arena.actions, self._choice),
            scores=None if scores is None else [finite(score) for score in scores[0]],
            score_kind=score_kind,
            value=None if values is None else finite(values[0]),
            edges=self._mind.edges(seen),
            taken=[] if taken is None else names.places(arena.actions, taken),
            by_hand=by_hand,
            reward=rehearsal.outcome.reward,
            total_reward=arena.result().total,
            ended=rehearsal.ended or ("capped" if too_long else None),
        )
        return step, jpeg + (self._as_seen(seen) if is_image and pictures else b"")

    def _as_seen(self, planes: Array) -> bytes:
        """The frames of a stack side by side, the oldest first, without loss."""
        import cv2

        in_colour = len(planes) == 3 * self._mind.trained.recipe.stack
        frames = planes.reshape(-1, 3 if in_colour else 1, *planes.shape[1:])[-_SHOWN_PLANES:]
        strip = np.concatenate(list(frames), axis=2).transpose(1, 2, 0)[..., ::-1]
        return bytes(cv2.imencode(".png", np.ascontiguousarray(strip))[1])


def serve(task: Inspect, mind: Mind, socket: ClientConnection) -> NoReturn:
    """Until the backend closes the socket."""
    masked = task.spec.action_mask
    camera = under(task.stress, task.spec, lambda recipe: Camera(recipe, "coordinates", masked))
    with closing(camera):
        inspection = Inspection(task, mind, camera)
        socket.send(pack(inspection.scene))
        step, payload = inspection.begin()
        socket.send(pack(step, payload))
        while True:
            command = read(socket.recv())[0]
            assert isinstance(command, Advance)
            for _ in range(command.steps):
                if not step.ended:
                    step, payload = inspection.advance(command.keys)
                    socket.send(pack(step, payload))
