"""Every reported number is the environment's own, and means what its name says."""

from contextlib import closing

import gymnasium
import numpy as np
import pytest

from gymdeck.messages.base import Refused
from gymdeck.messages.jobs import Evaluate
from gymdeck_worker import load_policy, rules
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.jobs.playback import evaluate
from gymdeck_worker.learning.schedules import Schedule
from gymdeck_worker.training.seeds import Seeds
from tests.worker.offline import Offline, spec_of, trained


def evaluated(run, episodes, seed=0):
    return evaluate(Evaluate(spec=run.spec, snapshot=0, episodes=episodes, seed=seed), run.latest())


def test_shaped_rewards_are_never_reported():
    shaping = [{"name": "reward_shaping", "scale": 0.01, "termination_reward": -10}]
    run = trained("CartPole-v1", "ppo", steps=1000, wrappers=shaping)
    assert len(run.episodes) > 20
    assert all(total == length for _, _, total, length in run.episodes)
    assert run.ended.score >= 8


def test_lengths_are_each_copys_own():
    run = trained("Counter-v0", "ppo", steps=120, params={"copies": 4})
    assert run.values("episode/length") == [3] * 40
    assert [episode for _, episode, _, _ in run.episodes] == list(range(1, 41))
    assert [step for step, _, _, _ in run.episodes[:8]] == [12] * 4 + [24] * 4


def test_evaluation_counts_the_episodes_that_started_first():
    assert evaluated(trained("ShortOrLong-v0", "a2c", steps=8), 6).lengths == [5, 500] * 3


def test_episodes_played_side_by_side_equal_those_played_alone():
    run = trained("Pendulum-v1", "ppo", steps=1024)
    policy, returns = run.latest(), []
    with closing(gymnasium.make("Pendulum-v1")) as env:
        for seed in range(5, 17):
            (observation, _), total = env.reset(seed=seed), 0.0
            for _ in range(200):
                observation, reward, *_ = env.step(policy.act(observation))
                total += float(reward)
            returns.append(total)
    assert evaluated(run, 12, seed=5).returns == returns


def test_an_endless_episode_is_capped_in_evaluation_and_can_be_stopped():
    run = trained("Endless-v0", "a2c", steps=100, evaluation={"test_episodes": 1})
    assert run.spec.evaluation.max_steps == run.ended.score == 10_000
    assert "2 of 2 evaluation episodes had not ended after 10,000 steps" in run.log[0].text
    assert evaluated(run, 2).capped == 2
    assert Offline(spec_of("Endless-v0", "a2c", steps=10**9)).run(50).ended.outcome == "interrupted"


def test_a_normalised_policy_acts_the_same_elsewhere(tmp_path):
    params = {"hidden": [16], "learning_rate": 0.01, "rollout_steps": 16}
    run = Offline(spec_of("Thousand-v0", "ppo", steps=1000, params=params))
    seen = np.array([[999.5], [1000.5]], np.float32)
    at_home = run.agent().policy().act(seen, None).tolist()
    (tmp_path / "best.safetensors").write_bytes(run.best)
    loaded = load_policy(tmp_path / "best.safetensors")
    assert [loaded.act(row) for row in seen] == at_home == [0, 1]


def test_a_pickle_is_not_opened(tmp_path):
    (tmp_path / "model.pkl").write_bytes(b"\x80\x04N.")
    with pytest.raises(ValueError, match="not written by Gymdeck"):
        load_policy(tmp_path / "model.pkl")


def test_a_training_goal_needs_a_full_window():
    goal = {"value": 3, "source": "training", "episodes": 7}
    run = trained("Counter-v0", "q-learning", steps=1000, goal=goal)
    assert (run.batch.solved.episode, run.batch.solved.step, len(run.episodes)) == (7, 21, 7)


def test_an_evaluation_goal_must_be_passed_twice():
    # One episode lasts 500 steps half of the time, but many average only about 250.
    evaluation = {"every": 8, "episodes": 1}
    run = trained(
        "ShortOrLong-v0", "a2c", steps=24, goal={"value": 400, "episodes": 4}, evaluation=evaluation
    )
    assert 500 in run.values("evaluation/return")
    assert run.batch.solved is None


def test_a_streak_ends_a_run():
    run = trained(
        "Counter-v0", "q-learning", steps=1000, stop_after_streak={"value": 3, "episodes": 4}
    )
    assert len(run.episodes) == 4


def test_scores_come_from_episodes_that_chose_nothing():
    drawn = {}
    for purpose in ("training", "selection", "test"):
        seeds = Seeds(0, purpose)
        drawn[purpose] = {seeds.draw() for _ in range(1000)}
    assert len(set().union(*drawn.values())) == 3000
    assert min(map(min, drawn.values())) >= 2**30


def test_episodes_that_are_given_up_at_once_still_spend_the_budget():
    far_away = {"bounds": [[5, 6]] * 4}
    run = trained("CartPole-v1", "graph", steps=50, params=far_away)
    assert [length for *_, length in run.episodes] == [0] * 50


def test_a_baseline_plays_the_episodes_that_score_the_run():
    run = trained("CartPole-v1", "a2c", steps=200, seed=7)
    policy = run.latest()

    @rules.rule("CartPole-v1")
    def like_the_agent(observation):
        return policy.act(observation)

    assert rules.score(run.spec, "like_the_agent", 7) == run.ended.final_score
    assert 9 < rules.score(run.spec, "random", 7) < 50


@pytest.mark.parametrize(
    ("shape", "values"),
    [
        ("linear", [1, 0.2, 0.2]),
        ("exponential", [1, 0.2 + 0.8 / np.e, 0.2 + 0.8 / np.e**3]),
        ("halving", [1, 0.6, 0.3]),
        ("logarithmic", [1, 1 - np.log10(1.1), 1 - np.log10(3.1)]),
    ],
)
def test_schedules(shape, values):
    schedule = Schedule(start=1, end=0.2, over=10, shape=shape)
    assert [schedule.at(time) for time in (0, 10, 30)] == pytest.approx(values)


def test_a_distance_penalty_reaches_the_learner_and_no_chart():
    penalty = {"name": "distance_penalty", "first": [0, 1], "second": [2, 3], "weight": 2}
    recipe = Recipe("CartPole-v1", {}, [penalty])
    with closing(Arena(recipe, "features", masked=False, training=True)) as arena:
        _, *steps = arena.play_at_random(0)
    for step in steps:
        distance = np.linalg.norm(step.observation[:2] - step.observation[2:])
        assert step.reward == pytest.approx(1 - 2 * distance, abs=1e-5)
    assert steps[-1].result.total == len(steps)
    with pytest.raises(Refused, match="a vector of at least 5 numbers"):
        spec_of("CartPole-v1", "ppo", wrappers=[penalty | {"second": [2, 4]}])
