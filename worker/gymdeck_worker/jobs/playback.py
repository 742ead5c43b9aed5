"""A trained policy at work: evaluated, or filmed."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from fractions import Fraction
from itertools import islice

import numpy as np

from gymdeck import limits
from gymdeck.messages.base import Refused
from gymdeck.messages.insight import Stress
from gymdeck.messages.jobs import Evaluate, Film
from gymdeck.messages.runs import Evaluation
from gymdeck.messages.spec import RunSpec
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.environments.camera import Camera
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.insight.rehearsal import Rehearsal, stressed_trial
from gymdeck_worker.snapshots import TrainedPolicy
from gymdeck_worker.training.evaluation import Evaluator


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
    with (
        on_camera(task.spec, trained) as (camera, rehearsal),
        av.open(file, "w", format="mp4") as video,
    ):
        rate = Fraction(camera.steps_per_second).limit_denominator(100)
        stream = video.add_stream("h264", rate, options={"preset": "veryfast", "crf": "20"})
        for _ in islice(rehearsal.play(task.seed), limits.VIDEO_FRAMES):
            if (image := camera.shoot().image) is None:
                raise Refused.because("env", f"There is no video. {camera.why_no_image}")
            # H.264 needs even dimensions.
            image = np.pad(
                image, [(0, image.shape[0] % 2), (0, image.shape[1] % 2), (0, 0)], "edge"
            )
            if not rehearsal.steps:
                stream.height, stream.width, _ = image.shape
            video.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="rgb24")))
        video.mux(stream.encode())
    return file.getvalue()


@contextmanager
def on_camera(spec: RunSpec, trained: TrainedPolicy) -> Iterator[tuple[Camera, Rehearsal]]:
    with closing(Camera(Recipe.for_evaluation(spec), "coordinates", spec.action_mask)) as camera:
        yield camera, Rehearsal(spec, trained, camera.arena, Stress())
