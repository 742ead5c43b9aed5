import numpy as np
import pytest

from gymdeck.messages import jobs
from gymdeck.messages.runs import ForkRequest
from gymdeck_backend.viewing.diagnosis import KEYS, Case, diagnose
from gymdeck_worker.jobs.resolve import resolve
from gymdeck_worker.presets import PRESETS, register_built_in
from tests.worker.offline import Offline, spec_of


class Patient(Offline):
    def __init__(self, spec):
        super().__init__(spec)
        self.kept = []
        assert self.run().ended.outcome == "finished", self.ended.traceback

    def send(self, record, payload=b""):
        super().send(record, payload)
        if isinstance(record, jobs.SnapshotTaken):
            self.kept.append(record.snapshot)

    def diagnoses(self, step=None):
        """At its end, or as it was at a step."""
        until = step or self.batch.now.step
        series = {
            key: np.array([row[3] for row in self.series[key] if row[0] <= until]) for key in KEYS
        }
        kept = [each for each in self.kept if each.step <= until]
        solved = bool(self.batch.solved and self.batch.solved.step <= until)
        case = Case(self.spec, series, kept, until, until / self.spec.steps if step else 1, solved)
        return {each.kind: each for each in diagnose(case)}


SMALL = {"hidden": [16], "batch_size": 32, "learning_starts": 200}
LEAP = {"start": 2e-3, "end": 2, "over": 8192, "shape": "halving"}
BROKEN = {
    "diverging": spec_of(
        "CartPole-v1",
        "dqn",
        steps=3000,
        params=SMALL | {"target_every": 0, "gamma": 1, "learning_rate": 0.05, "train_every": 2},
    ),
    "entropy": spec_of("CartPole-v1", "a2c", steps=6000, params={"learning_rate": 0.5}),
    "saturated": spec_of(
        "Pendulum-v1",
        "ddpg",
        steps=5000,
        params=SMALL | {"learning_rate": 0.3, "saturation_penalty": 0, "train_every": 10},
    ),
    "unrewarded": spec_of("MountainCar-v0", "q-learning", steps=5000),
    "fallen": spec_of(
        "CartPole-v1",
        "ppo",
        steps=20_000,
        evaluation={"every": 1024, "episodes": 3},
        params={
            "epochs": 10,
            "rollout_steps": 32,
            "batch_size": 256,
            "gamma": 0.98,
            "gae_lambda": 0.8,
            "learning_rate": LEAP,
        },
    ),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_run_broken_in_that_way_is_diagnosed(kind):
    found = Patient(BROKEN[kind]).diagnoses()
    assert kind in found
    changes = ForkRequest.model_validate(found[kind].fork)
    assert changes.params and changes.params.keys() <= BROKEN[kind].params.keys()


@pytest.mark.parametrize("preset", ["cartpole-ppo", "cartpole-dqn", "pendulum-sac", "pendulum-ppo"])
def test_a_healthy_preset_gets_no_diagnosis_at_any_evaluation(preset):
    register_built_in()
    tuned = PRESETS[preset]
    pair = {"env": tuned.env, "algorithm": tuned.algorithm}
    run = Patient(resolve(tuned.request | pair | {"seed": 1}).spec)
    assert run.kept[-1].mean > run.kept[1].mean
    for step in [*(each.step for each in run.kept[1:]), None]:
        assert run.diagnoses(step) == {}
