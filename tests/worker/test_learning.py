"""Inputs that RL tools are known to get wrong, each with its right result."""

import numpy as np
import pytest
import torch

from gymdeck.messages.base import Refused
from gymdeck_worker.algorithms.dqn import DQN
from gymdeck_worker.learning.on_policy import advantages_of
from tests.worker.offline import Offline, spec_of, trained

NETWORK = {"hidden": [16], "learning_rate": 0.02}
REPLAY = NETWORK | {"learning_starts": 20, "batch_size": 16, "train_every": 1}
ROLLOUT = NETWORK | {"copies": 2, "rollout_steps": 8, "normalize_rewards": False}
VALUE_LEARNERS = {
    "q-learning": {"learning_rate": 0.5},
    "dqn": REPLAY | {"target_every": 5},
    "td3": REPLAY | {"tau": 0.5},
    "ddpg": REPLAY | {"tau": 0.5},
    "sac": REPLAY | {"tau": 0.5, "temperature": 1e-6, "target_entropy": -100},
    "ppo": ROLLOUT | {"epochs": 3},
    "a2c": ROLLOUT | {"rollout_steps": 1, "copies": 1},
}
QUICK = {
    "ppo": ROLLOUT | {"copies": 4, "rollout_steps": 16, "epochs": 4},
    "a2c": ROLLOUT | {"copies": 8, "rollout_steps": 2},
    "es": {"population": 16, "noise": 0.3, "learning_rate": 0.1},
    "dqn": REPLAY | {"train_every": 2, "gamma": 0.5, "n_step": 1},
    "q-learning": {"gamma": 0.5},
    **{name: REPLAY | {"hidden": [32], "learning_rate": 0.01} for name in ("td3", "ddpg", "sac")},
}
CRITICS = ["td3", "ddpg", "sac"]


def learned_value(algorithm, **kwargs):
    kwargs["actions"] = "continuous" if algorithm in CRITICS else "discrete"
    params = VALUE_LEARNERS[algorithm] | {"gamma": 0.9}
    run = Offline(spec_of("Constant-v0", algorithm, steps=600, params=params, env_kwargs=kwargs))
    agent, seen = run.agent(), torch.zeros(1, 1)
    if algorithm == "q-learning":
        return agent.values.max()
    if algorithm in ("ppo", "a2c"):
        batch = {"observations": seen, "actions": torch.zeros(1, dtype=torch.long)}
        return agent.judge(agent.learner["weights"], batch).values.item()
    return run.values("train/value")[-1]


@pytest.mark.parametrize("algorithm", VALUE_LEARNERS)
def test_a_time_limit_is_not_the_end_of_the_world(algorithm):
    assert learned_value(algorithm) == pytest.approx(10, abs=1)


@pytest.mark.parametrize("algorithm", VALUE_LEARNERS)
def test_terminating_on_the_last_allowed_step_is_terminal(algorithm):
    assert learned_value(algorithm, ends_at=1, max_episode_steps=1) == pytest.approx(1, abs=0.1)


def test_advantages_stop_at_an_episodes_end():
    errors, carries = np.array([[1.0], [2.0], [4.0], [8.0]]), np.array([[0.5], [0], [0.5], [0]])
    assert advantages_of(errors, carries).ravel().tolist() == [2, 2, 8, 8]


def remembered(steps=1, **request):
    params = {"copies": 2, "memory_size": 100, "learning_starts": 10**6, "channels": [2]}
    agent = Offline(spec_of("Counter-v0", "dqn", steps=300, params=params, **request)).agent()
    batch = agent.memory.sample(np.random.default_rng(0), 500, steps, gamma=0.5)
    for name in ("observations", "next_observations"):
        batch[name] = batch[name].reshape(500, batch[name].shape[1], -1)[:, :, 0].astype(int)
    columns = (
        batch[name].tolist()
        for name in ("observations", "next_observations", "rewards", "discounts")
    )
    return {
        (tuple(before), tuple(after), *rest) for before, after, *rest in zip(*columns, strict=True)
    }


def test_no_stored_transition_leads_from_a_last_observation_to_a_first():
    # This environment also changes and returns one and the same array.
    assert remembered() == {((0,), (1,), 1, 0.5), ((1,), (2,), 1, 0.5), ((2,), (3,), 1, 0)}


def test_n_step_returns_stop_at_an_episodes_end():
    assert remembered(2) == {((0,), (2,), 1.5, 0.25), ((1,), (3,), 1.5, 0), ((2,), (3,), 1, 0)}
    cut = remembered(5, env_kwargs={"max_episode_steps": 2})
    assert cut == {((0,), (2,), 1.5, 0.25), ((1,), (2,), 1, 0.5)}


def test_stacked_frames_never_span_episodes():
    stack = [{"name": "frame_stack", "frames": 3}]
    assert remembered(env_kwargs={"shape": [20, 20]}, wrappers=stack) == {
        ((0, 0, 0), (0, 0, 1), 1, 0.5),
        ((0, 0, 1), (0, 1, 2), 1, 0.5),
        ((0, 1, 2), (1, 2, 3), 1, 0),
    }


def test_a_rollout_holds_true_successors():
    rollout = (
        Offline(
            spec_of(
                "Counter-v0", "ppo", steps=16, params=ROLLOUT | {"normalize_observations": False}
            )
        )
        .agent()
        .rollout
    )
    assert rollout.observations[:, 0, 0].tolist() == [0, 1, 2, 0, 1, 2, 0, 1]
    assert rollout.successors[:, 0, 0].tolist() == [1, 2, 3, 1, 2, 3, 1, 2]


def test_old_failures_are_kept_when_asked():
    def failures(keep):
        params = {"memory_size": 100, "learning_starts": 10**6, "keep_failures": keep}
        spec = spec_of("Counter-v0", "dqn", steps=1190, params=params, env_kwargs={"length": 200})
        batch = Offline(spec).agent().memory.sample(np.random.default_rng(0), 2000, 1, 0.9)
        ends = batch["discounts"] == 0
        return set(
            zip(batch["observations"][ends, 0], batch["next_observations"][ends, 0], strict=True)
        )

    assert failures(0) == set()
    assert failures(3) == {(199, 200)}


@pytest.mark.parametrize("algorithm", ["q-learning", "dqn", "ppo", "a2c", "es"])
def test_discrete_spaces_that_start_below_zero(algorithm):
    steps = 6000 if algorithm == "es" else 1000
    run = trained("Echo-v0", algorithm, steps=steps, params=QUICK[algorithm])
    assert [run.latest().act(shown) for shown in (-1, 0, 1)] == [-1, 0, 1]


@pytest.mark.parametrize("algorithm", [*CRITICS, "ppo", "es"])
@pytest.mark.parametrize(
    "box",
    [
        {"low": [0, -5], "high": [1, 20], "target": [0.1, 18]},
        {"low": [-100], "high": [100], "target": [-80]},
    ],
)
def test_the_whole_action_range_is_used_and_never_left(algorithm, box):
    # The environment asserts that each action lies in its space.
    steps = 500 if algorithm in CRITICS else 1500
    run = trained("Reach-v0", algorithm, steps=steps, env_kwargs=box, params=QUICK[algorithm])
    span = np.subtract(box["high"], box["low"])
    assert np.abs((run.latest().act([0]) - box["target"]) / span).max() < 0.12


@pytest.mark.parametrize("algorithm", ["ppo", "a2c", "es"])
@pytest.mark.parametrize("binary", [False, True])
def test_several_choices_at_once(algorithm, binary):
    request = {"steps": 800, "env_kwargs": {"binary": binary}, "params": QUICK[algorithm]}
    assert trained("Combination-v0", algorithm, **request).ended.final_score == 2


@pytest.mark.parametrize("algorithm", ["dqn", "q-learning", "graph", "graph-simple", *CRITICS])
def test_the_others_refuse_several_choices(algorithm):
    with pytest.raises(Refused, match=r"several choices at once\. These can: ppo, a2c, es"):
        spec_of("Combination-v0", algorithm)


@pytest.mark.parametrize("algorithm", ["q-learning", "dqn", "ppo", "a2c", "es"])
def test_no_masked_action_is_taken(algorithm):
    # The environment asserts it, in training and in evaluation.
    request = {"steps": 300, "params": QUICK[algorithm]}
    policy = trained("Forbidden-v0", algorithm, action_mask=True, **request).latest()
    for banned in range(3):
        assert policy.act(banned, {"action_mask": np.arange(3) != banned}) != banned
    unmasked = Offline(spec_of("Forbidden-v0", algorithm, **request)).run()
    assert "A masked action was taken" in unmasked.ended.error


def test_no_masked_action_enters_a_target():
    # Every real step costs 1, so the values near -2. A masked action's would stay near 0.
    table = Offline(
        spec_of("Forbidden-v0", "q-learning", action_mask=True, steps=2000, params={"gamma": 0.5})
    ).agent()
    assert table.values[~np.eye(3, dtype=bool)] == pytest.approx(-2, abs=0.01)
    params = QUICK["dqn"] | {"target_every": 10, "hidden": []}
    network = trained("Forbidden-v0", "dqn", action_mask=True, steps=1200, params=params)
    assert network.values("train/value")[-1] == pytest.approx(-2, abs=0.05)


@pytest.mark.parametrize("algorithm", CRITICS)
def test_unbounded_actions_are_refused_where_they_are_squashed(algorithm):
    with pytest.raises(Refused, match=r"this environment's have none\. These can: ppo"):
        spec_of("Unbounded-v0", algorithm)


@pytest.mark.parametrize("algorithm", ["q-learning", "dqn", "ppo", "es", "graph"])
def test_nested_observations_and_numpy_scalars(algorithm):
    run = trained("Nested-v0", algorithm, steps=1500, params=QUICK.get(algorithm, {}))
    assert run.ended.final_score == 10


@pytest.mark.parametrize(
    ("algorithm", "params"),
    [
        ("ppo", {"copies": 1, "rollout_steps": 65, "batch_size": 64}),
        ("ppo", {"copies": 1, "rollout_steps": 1}),
        ("es", {"population": 5, "mirrored": False, "ranks": False}),
        ("es", {"population": 4}),
    ],
)
def test_weights_stay_finite_on_odd_batches_and_equal_returns(algorithm, params):
    run = trained("Constant-v0", algorithm, steps=140, params=params)
    assert np.isfinite(run.latest().policy.contents()["weights"]).all()


def test_the_target_is_copied_on_its_own_cadence(monkeypatch):
    copied, learn = [], DQN.learn

    def watched_learn(agent, step):
        before = agent.learner["target"].clone()
        metrics = learn(agent, step)
        if not torch.equal(before, agent.learner["target"]):
            copied.append(agent.clock.step)
        return metrics

    monkeypatch.setattr(DQN, "learn", watched_learn)
    params = REPLAY | {"copies": 4, "train_every": 10, "target_every": 501}
    trained("CartPole-v1", "dqn", steps=2100, params=params)
    # The first step of four copies at or after 501, 1,002, 1,503 and 2,004.
    assert copied == [504, 1004, 1504, 2004]


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ("NanObservation-v0", "At step 50: Number 1 of the observation is NaN."),
        ("InfiniteReward-v0", "At step 50: The reward is infinite."),
    ],
)
def test_a_number_that_is_not_finite_fails_the_run_and_keeps_its_checkpoint(env, message):
    run = Offline(spec_of(env, "dqn", steps=200, env_kwargs={"at": 50})).run(looks=0)
    checkpoint = run.checkpoint
    # The new instance replays the one step that was taken.
    assert run.run().ended.error == message
    assert run.ended.outcome == "failed"
    assert run.checkpoint == checkpoint != []


def test_a_diverged_actor_is_named_as_the_cause():
    params = REPLAY | {"normalize_observations": False}
    wrappers = [{"name": "reward_shaping", "scale": 1e37}]
    run = Offline(spec_of("Pendulum-v1", "ddpg", steps=200, params=params, wrappers=wrappers)).run()
    assert "learning has diverged" in run.ended.error
